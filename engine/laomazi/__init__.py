"""捉老麻子 Zhuo Laomazi: a shedding game for three from northern Shaanxi."""

from engine.laomazi.game import Laomazi

GAME = Laomazi()
