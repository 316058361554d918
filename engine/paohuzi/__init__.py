"""常德跑胡子 Changde Paohuzi: rummy with 80 number cards, for two or three."""

from engine.paohuzi.game import Paohuzi

GAME = Paohuzi()
