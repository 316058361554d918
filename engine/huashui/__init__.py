"""划水麻将 Huashui Mahjong: four seats, no chow, played until one stack of the pot is empty."""

from engine.huashui.game import Huashui

GAME = Huashui()
