apiVersion: batch/v1
kind: Job
metadata: { name: hotline-topics }
spec:
  # A job cannot be changed, so it goes once it is done.
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      # Kubernetes would otherwise set variables named HOTLINE_*, which are flags.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: topics
          image: hotline
          args: [topics, create, --partitions, "8"]
          envFrom: [{ configMapRef: { name: hotline } }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: kafka, mountPath: /etc/hotline, readOnly: true }
      volumes:
        - { name: kafka, secret: { secretName: kafka-topics } }
