"""The test browser has no speakers, so `heard` notes what would have come out of them."""

import io
import wave

_LISTEN = """
    window.heard = [];
    window.effects = [];
    const play = HTMLMediaElement.prototype.play;
    HTMLMediaElement.prototype.play = function () { return play.call(this).then(() => heard.push(this.duration)); };
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () { effects.push(this.buffer.length); start.call(this); };
    speechSynthesis.getVoices = () => [{ lang: "zh-CN" }];
    speechSynthesis.speak = (speech) => { if (speech.text) heard.push(speech.text); speech.onend?.(); };
"""


async def listening(visit, name, **device):
    """A player, not yet on any page. `heard` gets each <audio>'s seconds and each speech's words."""
    player = await visit(name, go=False, **device)
    await player.page.add_init_script(_LISTEN)
    return player


def silence(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as clip:
        clip.setparams((1, 1, 8000, 0, "NONE", ""))
        clip.writeframes(b"\x80" * int(8000 * seconds))
    return file.getvalue()
