"""The room's choices."""

from engine.options import Option, Options, switch
from engine.paohuzi.words import WORDS
from engine.words import Text

QUANMINGTANG = "quanmingtang"  # 全名堂, every title
HONGHEIDIAN = "hongheidian"  # 红黑点, titles for colour alone
DUOHONGDUI = "duohongdui"  # 多红对, titles for colour and for sets

_EXTRAS = ("datuanyuan", "hanghangxi", "shuahou", "tinghu", "huangfan", "jiahanghang", "siqihong", "beikaobei")

OPTIONS = (
    Option("seats", Text("人数", "Players"), [(n, Text(f"{n}人", f"{n} players")) for n in (2, 3)], 3),
    switch("bury", Text("埋牌20张", "Bury 20 cards"), False, {"seats": 2}),
    Option(
        "base_tun",
        Text("充囤", "Base tun"),
        [(0, Text("无囤", "None")), *((n, Text(f"{n}囤", f"{n} tun")) for n in range(1, 6))],
        1,
    ),
    Option(
        "cap",
        Text("封顶", "Cap"),
        [(0, Text("不封顶", "No cap")), *((n, Text(f"{n}分", f"{n} points")) for n in (100, 200, 300))],
        0,
    ),
    Option(
        "mode",
        Text("玩法", "Mode"),
        [
            (QUANMINGTANG, Text("全名堂", "All titles")),
            (HONGHEIDIAN, Text("红黑点", "Red, black and dot")),
            (DUOHONGDUI, Text("多红对", "Many reds and sets")),
        ],
        QUANMINGTANG,
    ),
    *(switch(extra, WORDS[extra], False, {"mode": QUANMINGTANG}) for extra in _EXTRAS),
)


def extra_is_on(options: Options, extra: str) -> bool:
    return options["mode"] == QUANMINGTANG and bool(options[extra])
