# Set the image and the brokers here, and make the secret first:
#   kubectl create namespace hotline
#   kubectl -n hotline create secret generic hotline-http --from-literal token=$(openssl rand -hex 16)
#   kubectl apply -k .
# For applications that post profiles, give the secret a post-token too.
# A client that may create topics and starts before the job makes them with the broker's default replication. Unless
# ACLs prevent that, run `hotline topics create` first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hotline
resources: [topics.yaml, resolver.yaml, serve.yaml, agent.yaml]
images:
  - { name: hotline, newName: registry.example.com/hotline, newTag: local }
configMapGenerator:
  - name: hotline
    literals:
      - HOTLINE_BOOTSTRAP=kafka.kafka.svc:9092
      - HOTLINE_KAFKA_CONFIG=/etc/hotline/client.properties
      - HOTLINE_LOG_FORMAT=json
# One for each role, so that each can have a user with its own ACLs. They start with no settings.
secretGenerator:
  - { name: kafka-topics, literals: [client.properties=] }
  - { name: kafka-resolver, literals: [client.properties=] }
  - { name: kafka-serve, literals: [client.properties=] }
  - { name: kafka-agent, literals: [client.properties=] }
