# The shared services, and one coordinator that runs the schedules on them.
# The logins come from infra/.env and have no defaults: see docs/shared-services.md.
name: splitvote

x-logins:
  postgres: &postgres-login
    PGPASSWORD: ${PGPASSWORD:?set it in infra/.env}
  s3: &s3-login
    AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?set it in infra/.env}
    AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?set it in infra/.env}
  prefect: &prefect-login
    PREFECT_API_AUTH_STRING: ${PREFECT_API_AUTH_STRING:?set it in infra/.env}
  mlflow: &mlflow-login
    MLFLOW_TRACKING_USERNAME: ${MLFLOW_TRACKING_USERNAME:?set it in infra/.env}
    MLFLOW_TRACKING_PASSWORD: ${MLFLOW_TRACKING_PASSWORD:?set it in infra/.env}

x-network: &network
  LISTEN: 0.0.0.0
  POSTGRES_HOST: postgres
  S3_HOST: s3
  DASK_HOST: scheduler

x-service: &service
  entrypoint: [sh, /service.sh, run]
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-splitvote: &splitvote
  <<: *service
  build: {context: .., dockerfile: infra/Dockerfile}
  user: splitvote

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 3m
  start_interval: 3s

x-ready: &ready
  condition: service_healthy

services:
  postgres:
    <<: *service
    image: postgres:18.6
    user: postgres
    command: [postgres]
    environment:
      <<: [*network, *postgres-login]
      DATA: /var/lib/postgresql
    volumes: ["postgres:/var/lib/postgresql", "./service.sh:/service.sh:ro"]
    healthcheck: {<<: *health, test: [CMD, sh, /service.sh, check, postgres]}

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    user: seaweed
    command: [s3]
    environment:
      <<: [*network, *s3-login]
      DATA: /data
    volumes: ["s3:/data", "./service.sh:/service.sh:ro"]
    ports: ["127.0.0.1:8333:8333"]
    stop_grace_period: 30s
    healthcheck: {<<: *health, test: [CMD, sh, /service.sh, check, s3]}

  prefect:
    <<: *splitvote
    command: [prefect]
    environment:
      <<: [*network, *postgres-login, *prefect-login]
    ports: ["127.0.0.1:4200:4200"]
    depends_on: {postgres: *ready}
    healthcheck: {<<: *health, test: [CMD, sh, /service.sh, check, prefect]}

  mlflow:
    <<: *splitvote
    command: [mlflow]
    environment:
      <<: [*network, *postgres-login, *s3-login, *mlflow-login]
      MLFLOW_FLASK_SERVER_SECRET_KEY: ${MLFLOW_FLASK_SERVER_SECRET_KEY:?set it in infra/.env}
      MLFLOW_SERVER_ALLOWED_HOSTS: mlflow:5000,localhost:5000,127.0.0.1:5000
    ports: ["127.0.0.1:5000:5000"]
    depends_on: {postgres: *ready, s3: *ready}
    healthcheck: {<<: *health, test: [CMD, sh, /service.sh, check, mlflow]}

  # Dask runs whatever it is sent and has no login, so it publishes no port.
  scheduler:
    <<: *splitvote
    command: [scheduler]
    environment: *network
    healthcheck: {<<: *health, test: [CMD, sh, /service.sh, check, scheduler]}

  worker:
    <<: *splitvote
    command: [worker]
    deploy: {replicas: 2}
    environment:
      <<: [*network, *s3-login]
    depends_on: {scheduler: *ready}
    healthcheck: {<<: *health, test: [CMD, sh, /service.sh, check, worker]}

  coordinator:
    <<: *splitvote
    entrypoint: [splitvote]
    command: [serve]
    environment:
      <<: [*s3-login, *prefect-login, *mlflow-login]
      MLFLOW_TRACKING_URI: http://mlflow:5000
      PREFECT_API_URL: http://prefect:4200/api
      SPLITVOTE_DASK_SCHEDULER: tcp://scheduler:8786
      SPLITVOTE_LAKE_URL: s3://splitvote/lake?endpoint_override=s3:8333&scheme=http
      SPLITVOTE_SERVE__MLFLOW_URL: http://127.0.0.1:5000
    volumes: ["home:/data"]
    stop_grace_period: 1m
    depends_on: {prefect: *ready, mlflow: *ready, worker: *ready}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from splitvote.home import Home; exit(not Home.open().serving())"]

volumes:
  home:
  postgres:
  s3:
