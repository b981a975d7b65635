global: { scrape_interval: 15s }
rule_files: [alerts.yml]
scrape_configs:
  - job_name: hotline-serve
    authorization: { credentials_file: /run/secrets/token }
    dns_sd_configs: [{ names: [serve], type: A, port: 8470 }]
  - job_name: hotline-resolver
    authorization: { credentials_file: /run/secrets/token }
    dns_sd_configs: [{ names: [resolver], type: A, port: 9464 }]
