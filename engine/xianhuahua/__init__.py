"""陕西掀花花 Shaanxi Xianhuahua: three seats, forced beating, and sixteen cards to claim."""

from engine.xianhuahua.game import Xianhuahua

GAME = Xianhuahua()
