"""`python -m gateway.rulebook docs/games` writes each game's page of rules."""

from argparse import ArgumentParser
from pathlib import Path

from engine.registry import GAMES
from gateway.rulebook.markdown import page_of

if __name__ == "__main__":
    parser = ArgumentParser("python -m gateway.rulebook", description="Write each game's rules as FOLDER/<id>.md.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    for game in GAMES.values():
        (folder / f"{game.id}.md").write_text(page_of(game), encoding="utf-8")
