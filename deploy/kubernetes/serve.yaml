apiVersion: apps/v1
kind: StatefulSet
metadata: { name: hotline-serve }
spec:
  serviceName: hotline-serve
  replicas: 1
  selector: { matchLabels: { app: hotline-serve } }
  template:
    metadata: { labels: { app: hotline-serve } }
    spec:
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      # Kubernetes would otherwise set variables named HOTLINE_*, which are flags.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: serve
          image: hotline
          args: [serve, --data, /data/history, --http-host, 0.0.0.0, --http-name, "hotline-serve,hotline-serve.hotline,hotline-serve.hotline.svc,hotline-serve.hotline.svc.cluster.local"]
          envFrom: [{ configMapRef: { name: hotline } }]
          env:
            - { name: HOTLINE_JAVA_OPTS, value: -Xmx4g }
            - { name: HOTLINE_HTTP_TOKEN, valueFrom: { secretKeyRef: { name: hotline-http, key: token } } }
            - { name: HOTLINE_HTTP_POST_TOKEN, valueFrom: { secretKeyRef: { name: hotline-http, key: post-token, optional: true } } }
          ports: [{ name: http, containerPort: 8470 }]
          # An upgrade may rewrite the whole history before the port opens, and starts over if it is killed.
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 5, failureThreshold: 8640 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 10, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          resources: { requests: { cpu: "2", memory: 6Gi }, limits: { memory: 6Gi } }
          volumeMounts:
            - { name: kafka, mountPath: /etc/hotline, readOnly: true }
            - { name: history, mountPath: /data }
      volumes:
        - { name: kafka, secret: { secretName: kafka-serve } }
  volumeClaimTemplates:
    - metadata: { name: history }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 30Gi } } }
---
apiVersion: v1
kind: Service
metadata: { name: hotline-serve }
spec:
  selector: { app: hotline-serve }
  ports: [{ name: http, port: 8470 }]
  # While Kafka is away it is not ready, but the page still has the history, and says so.
  publishNotReadyAddresses: true
