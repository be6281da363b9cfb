# docker compose up --build. docs/deployment.md explains each privilege.
services:
  unknot:
    build:
      context: .
      dockerfile: Dockerfile.gpu
      args:
        - TRAINING
    image: unknot-gpu
    restart: unless-stopped
    init: true
    stop_grace_period: 60s
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      - UNKNOT_SERVER__COURSE=/courses/${COURSE:-main}
      # Passed on only if they are set on the host.
      - UNKNOT_ENGINE__MODEL
      - UNKNOT_ENGINE__ADAPTER
      - UNKNOT_SERVER__DATABASE
      - HF_HUB_OFFLINE
    volumes:
      - ${MODELS_DIR:-models}:/models
      - ${COURSES_DIR:-courses}:/courses
      - home:/home/unknot
    read_only: true
    tmpfs:
      - /tmp:exec,mode=1777 # vLLM compiles kernels here and loads them
    shm_size: 2gb
    pids_limit: 4096
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      - seccomp=deploy/seccomp.json
      - apparmor=unknot-container
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  models:
  courses:
  home:
