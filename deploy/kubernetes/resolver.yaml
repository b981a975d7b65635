apiVersion: apps/v1
kind: Deployment
metadata: { name: hotline-resolver }
spec:
  replicas: 2
  selector: { matchLabels: { app: hotline-resolver } }
  template:
    metadata: { labels: { app: hotline-resolver } }
    spec:
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      # Kubernetes would otherwise set variables named HOTLINE_*, which are flags.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: resolver
          image: hotline
          args: [resolver, --http, "9464", --http-host, 0.0.0.0, --store-size, 2G]
          envFrom: [{ configMapRef: { name: hotline } }]
          env:
            - { name: HOTLINE_JAVA_OPTS, value: -Xmx4g }
            - { name: HOTLINE_HTTP_TOKEN, valueFrom: { secretKeyRef: { name: hotline-http, key: token } } }
          ports: [{ name: http, containerPort: 9464 }]
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 5, failureThreshold: 120 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 10, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          # The heap, the store, and a gigabyte for the JVM itself.
          resources: { requests: { cpu: "1", memory: 7Gi }, limits: { memory: 7Gi } }
          volumeMounts:
            - { name: kafka, mountPath: /etc/hotline, readOnly: true }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - { name: kafka, secret: { secretName: kafka-resolver } }
        # The store, and room to make its next catalog; a container otherwise gets 64 MiB.
        # This outlives a container's restart, so the store stays warm.
        - { name: shared-memory, emptyDir: { medium: Memory, sizeLimit: 2400Mi } }
