"""The test browser has no speakers, so `heard` and `effects` note what would have come out of them."""

import io
import wave

import aiohttp

LISTEN = """{
    window.heard = [];
    window.effects = [];
    const play = HTMLMediaElement.prototype.play;
    HTMLMediaElement.prototype.play = function () { return play.call(this).then(() => heard.push(this.duration)); };
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () { effects.push(this.buffer.length); start.call(this); };
}"""
_SPEAK = """
    speechSynthesis.getVoices = () => [{ lang: "zh-CN" }];
    speechSynthesis.speak = (speech) => { if (speech.text) heard.push(speech.text); speech.onend?.(); };
"""


async def listening(visit, name, **device):
    """A player, not yet on any page. `heard` gets each <audio>'s seconds and each speech's words."""
    player = await visit(name, go=False, **device)
    await player.page.add_init_script(LISTEN + _SPEAK)
    return player


def silence(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as clip:
        clip.setparams((1, 2, 16_000, 0, "NONE", ""))
        clip.writeframes(bytes(2 * int(16_000 * seconds)))
    return file.getvalue()


async def send_clip(client, seconds, body=None, media_type="audio/wav"):
    """From a seated client to its table."""
    url = f"{client.url}/api/v1/rooms/{client.state['room']}/voice?seconds={seconds}"
    headers = {"Authorization": f"Bearer {client.token}", "Content-Type": media_type}
    async with aiohttp.request("POST", url, data=body or silence(seconds), headers=headers) as response:
        assert response.ok, await response.text()
