apiVersion: 1
providers:
  - { name: Hotline, type: file, options: { path: /etc/grafana/hotline } }
