"""陕西打百分 Shaanxi Da Baifen: an auction, a hidden helper and twelve tricks."""

from engine.baifen.game import Baifen

GAME = Baifen()
