# promtool test rules alerts.test.yml
# Each series is well until minute 9, and faulty from minute 10.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="paizhuo", instance="a"}', values: 1x9 0x9}
      - {series: 'up{job="paizhuo", instance="b"}', values: 0x19}
    alert_rule_test:
      - {alertname: PaizhuoUnreachable, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoUnreachable
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No gateway answers Prometheus."}

  - interval: 1m
    input_series:
      - {series: 'up{job="paizhuo", instance="a"}', values: 1x19}
      - {series: 'up{job="paizhuo", instance="b"}', values: 1x9 0x9}
    alert_rule_test:
      - {alertname: PaizhuoGatewayDown, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoGatewayDown
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning, job: paizhuo, instance: b}
            exp_annotations: {summary: "Gateway b does not answer."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_nats_up{instance="a"}', values: 1x9 0x9}
    alert_rule_test:
      - {alertname: PaizhuoNatsDown, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoNatsDown
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "Gateway a cannot reach NATS, so its players cannot play."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_head_up{instance="a"}', values: 1x9 0x9}
    alert_rule_test:
      - {alertname: PaizhuoHeadAway, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoHeadAway
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The Ray head does not answer. Play goes on, but no process can start."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_store_up{instance="a"}', values: 1x9 0x9}
    alert_rule_test:
      - {alertname: PaizhuoDatabaseDown, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoDatabaseDown
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "The database does not answer gateway a."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_rooms_paused{instance="a"}', values: 0x7 40 0 40x9}
      - {series: 'paizhuo_rooms_paused{instance="b"}', values: 0x7 40 0 40x9}
    alert_rule_test:
      - {alertname: PaizhuoRoomsPaused, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoRoomsPaused
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "40 rooms are paused."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_ready', values: 1x9 0x9}
    alert_rule_test:
      - {alertname: PaizhuoCannotCreateRooms, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoCannotCreateRooms
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No room can be created."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_supervisor_up{name="votes"}', values: 1x9 0x9}
      - {series: 'paizhuo_supervisor_up{name="shards"}', values: 1x19}
    alert_rule_test:
      - {alertname: PaizhuoSupervisorDown, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoSupervisorDown
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning, name: votes}
            exp_annotations: {summary: "The votes supervisor is silent."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_nodes{state="silent"}', values: 0x19}
      - {series: 'paizhuo_recent_events{kind="node_lost"}', values: 0x9 1x9}
    alert_rule_test:
      - {alertname: PaizhuoNodeLost, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoNodeLost
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A node is silent, or left undrained in the last 15 minutes."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_recent_events{kind="failover"}', values: 2x9 3x9}
      - {series: 'paizhuo_recent_events{kind="move"}', values: 9x19}
    alert_rule_test:
      - {alertname: PaizhuoRepeatedFailovers, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoRepeatedFailovers
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "3 failovers in 15 minutes."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_command_duration_seconds_bucket{le="0.015"}', values: 0+600x9 5400x9}
      - {series: 'paizhuo_command_duration_seconds_bucket{le="1.0"}', values: 0+600x19}
      - {series: 'paizhuo_command_duration_seconds_bucket{le="+Inf"}', values: 0+600x19}
    alert_rule_test:
      - {alertname: PaizhuoSlowMoves, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoSlowMoves
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The p99 of moves is above 250 ms."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_commit_duration_seconds_bucket{le="0.015"}', values: 0+600x9 5400x9}
      - {series: 'paizhuo_commit_duration_seconds_bucket{le="1.0"}', values: 0+600x19}
      - {series: 'paizhuo_commit_duration_seconds_bucket{le="+Inf"}', values: 0+600x19}
    alert_rule_test:
      - {alertname: PaizhuoSlowCommits, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoSlowCommits
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The p99 of commits is above 100 ms."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_node_load_ratio{node="n1"}', values: 0.6x9 0.8x9}
    alert_rule_test:
      - {alertname: PaizhuoNodeHot, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoNodeHot
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations: {summary: "The shards of node n1 use most of its cores."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_busiest_actor_load_ratio', values: 0.8x9 0.9x9}
    alert_rule_test:
      - {alertname: PaizhuoActorSaturated, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoActorSaturated
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A room actor uses nearly a whole core."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_rooms{instance="a", phase="playing"}', values: 50x9 60x9}
      - {series: 'paizhuo_rooms{instance="a", phase="waiting"}', values: 30x19}
      - {series: 'paizhuo_rooms{instance="b", phase="playing"}', values: 50x9 60x9}
      - {series: 'paizhuo_rooms{instance="b", phase="waiting"}', values: 30x19}
      - {series: 'paizhuo_room_capacity', values: 100x19}
    alert_rule_test:
      - {alertname: PaizhuoNearlyFull, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoNearlyFull
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The cluster holds nine tenths of the rooms that it can."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_rooms_flagged', values: 0x9 2x9}
    alert_rule_test:
      - {alertname: PaizhuoRoomsFlagged, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoRoomsFlagged
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Rooms flagged with a fault: 2."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_retries_stopped', values: 0x9 1x9}
    alert_rule_test:
      - {alertname: PaizhuoRetriesStopped, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoRetriesStopped
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Shards or nodes that failed too often and are no longer retried: 1."}

  - interval: 1m
    input_series:
      - {series: 'paizhuo_connections_used_ratio{instance="a"}', values: 0.79x9 0.8x4 0.99x4}
      - {series: 'paizhuo_connections_used_ratio{instance="b"}', values: 0.1x19}
    alert_rule_test:
      - {alertname: PaizhuoFileLimitNear, eval_time: 9m, exp_alerts: []}
      - alertname: PaizhuoFileLimitNear
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Gateway a is near its limit on open files."}
      - {alertname: PaizhuoFileLimitReached, eval_time: 14m, exp_alerts: []}
      - alertname: PaizhuoFileLimitReached
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "Gateway a is at its limit on open files, and refuses connections."}
