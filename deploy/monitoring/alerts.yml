# docs/runbook.md says what each means and what to do.
groups:
  - name: paizhuo
    rules:
      - alert: PaizhuoUnreachable
        expr: absent(up{job="paizhuo"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No gateway answers Prometheus."}

      - alert: PaizhuoGatewayDown
        expr: up{job="paizhuo"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Gateway {{ $labels.instance }} does not answer."}

      - alert: PaizhuoNatsDown
        expr: paizhuo_nats_up == 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "Gateway {{ $labels.instance }} cannot reach NATS, so its players cannot play."}

      - alert: PaizhuoDatabaseDown
        expr: paizhuo_store_up == 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "The database does not answer gateway {{ $labels.instance }}."}

      - alert: PaizhuoRoomsPaused
        expr: max(paizhuo_rooms_paused) > 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} rooms are paused."}

      - alert: PaizhuoCannotCreateRooms
        expr: max(paizhuo_ready) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No room can be created."}

      - alert: PaizhuoSupervisorDown
        expr: max by (name) (paizhuo_supervisor_up) == 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.name }} supervisor is silent."}

      - alert: PaizhuoHeadAway
        expr: max(paizhuo_head_up) == 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "The Ray head does not answer. Play goes on, but no process can start."}

      - alert: PaizhuoNodeLost
        expr: max(paizhuo_nodes{state="silent"}) > 0 or max(paizhuo_recent_events{kind="node_lost"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "A node is silent, or left undrained in the last 15 minutes."}

      - alert: PaizhuoRepeatedFailovers
        expr: max(paizhuo_recent_events{kind="failover"}) >= 3
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} failovers in 15 minutes."}

      - alert: PaizhuoSlowMoves
        expr: histogram_quantile(0.99, sum by (le) (rate(paizhuo_command_duration_seconds_bucket[2m]))) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The p99 of moves is above 250 ms."}

      - alert: PaizhuoSlowCommits
        expr: histogram_quantile(0.99, sum by (le) (rate(paizhuo_commit_duration_seconds_bucket[2m]))) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The p99 of commits is above 100 ms."}

      - alert: PaizhuoNodeHot
        expr: max by (node) (paizhuo_node_load_ratio) >= 0.7
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The shards of node {{ $labels.node }} use most of its cores."}

      - alert: PaizhuoActorSaturated
        expr: max(paizhuo_busiest_actor_load_ratio) >= 0.85
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A room actor uses nearly a whole core."}

      - alert: PaizhuoNearlyFull
        expr: max(sum by (instance) (paizhuo_rooms)) >= 0.9 * max(paizhuo_room_capacity > 0)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The cluster holds nine tenths of the rooms that it can."}

      - alert: PaizhuoFileLimitNear
        expr: paizhuo_connections_used_ratio >= 0.8
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "Gateway {{ $labels.instance }} is near its limit on open files."}

      - alert: PaizhuoFileLimitReached
        expr: paizhuo_connections_used_ratio >= 0.98
        labels: {severity: critical}
        annotations: {summary: "Gateway {{ $labels.instance }} is at its limit on open files, and refuses connections."}

      - alert: PaizhuoRetriesStopped
        expr: max(paizhuo_retries_stopped) > 0
        labels: {severity: critical}
        annotations: {summary: "Shards or nodes that failed too often and are no longer retried: {{ $value }}."}

      - alert: PaizhuoRoomsFlagged
        expr: max(paizhuo_rooms_flagged) > 0
        labels: {severity: warning}
        annotations: {summary: "Rooms flagged with a fault: {{ $value }}."}
