# All of ../kubernetes, with three servers that keep the history in your own ClickHouse. Set its address here, and make the secret first:
#   kubectl -n hotline create secret generic hotline-clickhouse --from-literal password=SECRET
#   kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hotline
resources: [../kubernetes]
patches:
  - target: { kind: StatefulSet, name: hotline-serve }
    patch: |-
      - { op: replace, path: /spec/replicas, value: 3 }
      - { op: add, path: /spec/podManagementPolicy, value: Parallel }
      - { op: remove, path: /spec/volumeClaimTemplates }
      - { op: test, path: /spec/template/spec/containers/0/volumeMounts/1/name, value: history }
      - { op: remove, path: /spec/template/spec/containers/0/volumeMounts/1 }
      - { op: test, path: /spec/template/spec/containers/0/args/1, value: --data }
      - { op: replace, path: /spec/template/spec/containers/0/args/1, value: --clickhouse }
      - { op: replace, path: /spec/template/spec/containers/0/args/2, value: "http://clickhouse.clickhouse.svc:8123" }
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --clickhouse-cluster=default }
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --clickhouse-user=hotline }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: HOTLINE_CLICKHOUSE_PASSWORD, valueFrom: { secretKeyRef: { name: hotline-clickhouse, key: password } } }
  # A replay's progress and its result are with the server that runs it.
  - target: { kind: Service, name: hotline-serve }
    patch: |-
      - { op: add, path: /spec/sessionAffinity, value: ClientIP }
