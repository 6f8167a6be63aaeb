# `docker compose up` fuzzes pickle until it is stopped, with findings in ./quarrel-out.
services:
  quarrel:
    build:
      context: .
      args:
        BASE: ${BASE:-debian:12-slim}
    command: [fuzz, pickle, --total-memory, 10G]
    # PickleFuzzer's settings, passed on from the shell or from a .env file.
    environment:
      - WORKERS
      - DEBUG
      - OPCODE_NUM_MIN
      - OPCODE_NUM_MAX
      - BUFFERS
      - MAX_INT_DIGITS
      - MAX_DATA_LENGTH
      - PUT_HARD_CAP
    mem_limit: 12g
    network_mode: none
    init: true
    stop_grace_period: 1m
    volumes:
      - ./quarrel-out:/work/quarrel-out
