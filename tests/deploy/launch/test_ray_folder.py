import os

from deploy.launch.environment import ray_folder, remove_old_ray_logs


def test_rays_logs_stay_bounded_and_keep_those_of_running_actors(tmp_path):
    sessions = [ray_folder(tmp_path) / f"session_2026-02-{day}_1" for day in (15, 16, 17)]
    for session in sessions:
        (session / "logs").mkdir(parents=True)
    # Linux's pids end at 2**22.
    ended = [f"python-core-worker-ab12_{2**22 + number}.log" for number in range(1, 301)]
    kept = ["raylet.out", f"worker-cd34-01000000-{os.getpid()}.err"]
    for written_at, name in enumerate(kept + ended):
        (sessions[-1] / "logs" / name).touch()
        os.utime(sessions[-1] / "logs" / name, (written_at, written_at))

    remove_old_ray_logs(tmp_path)

    assert [session.exists() for session in sessions] == [False, True, True]
    assert {path.name for path in (sessions[-1] / "logs").iterdir()} == {*kept, *ended[100:]}
