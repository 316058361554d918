"""What the status says of the head, and of who supervises."""

from actors.supervisors.candidate import Candidate
from actors.supervisors.programs import programs
from tests.support.local_cluster import LocalCluster
from tests.support.operating import problem, status_when


async def test_it_says_who_leads_that_the_head_is_away_and_which_node_has_yet_to_rejoin(tmp_path):
    async with LocalCluster(tmp_path, nodes=2) as cluster:
        fleet = cluster.fleet

        def start_candidate(node, on_head):
            can_run = programs(fleet.seen_from(node), ["shards"])
            cluster.supervisors[node] = Candidate(cluster.wiring(node), can_run, node, on_head=on_head)
            cluster.supervisors[node].start()

        def leader(status):
            return [(each["node"], each["standbys"]) for each in status["supervisors"] if each["name"] == "shards"]

        cluster.stop_supervisor("shards")
        start_candidate("node-1", on_head=True)
        await status_when(cluster, lambda status: problem(status, "no_standby"))
        start_candidate("node-2", on_head=False)
        status = await status_when(cluster, lambda status: leader(status) == [("node-1", 1)])
        assert (status["head_away"], problem(status, "no_standby")) == (False, None)

        fleet.head_away = True
        cluster.stop_supervisor("node-1")
        fleet.lose_node("node-1")
        status = await status_when(
            cluster, lambda status: status["head_away"] and status["health"]["level"] == "warning"
        )
        assert "node node-2 supervises" in problem(status, "head_away")["text"]["en"]

        start_candidate(fleet.replace_head(), on_head=True)
        status = await status_when(cluster, lambda status: problem(status, "node_rejoining"))
        assert "node-2" in problem(status, "node_rejoining")["text"]["en"]
        assert (status["head_away"], leader(status)[0][0]) == (False, "node-3")
