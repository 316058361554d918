"""What play and voice cost a phone, counted on the wire, and what is left of a voice."""

import asyncio
import io
import math
import struct
import wave
import zlib
from base64 import b64encode
from random import Random

import pytest

from deploy.benchmarks.frames import played_match
from engine.registry import GAMES
from gateway.sockets.deflate import Deflater
from tests.browser.listening import listening, send_clip
from tests.support.playing import play, table
from tests.support.real_cluster import eventually

BYTES = "const bytes = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));"
INFLATE = f"""async (messages) => {{
    {BYTES}
    const inflater = new (await import("/static/app/inflate.js")).Inflater();
    return messages.map((message) => inflater.text(bytes(message).buffer));
}}"""
RECORD = f"""async (recording) => {{
    {BYTES}
    const {{ toClip, playable }} = await import("/static/talk/recordings.js");
    const samplesOf = async (blob) =>
        (await new OfflineAudioContext(1, 1, 12000).decodeAudioData(await blob.arrayBuffer())).getChannelData(0);
    const spoken = new Blob([bytes(recording)]);
    const {{ audio, seconds }} = await toClip(spoken);
    const wav = await playable(audio);
    const [said, own, browsers] = await Promise.all([spoken, wav, audio].map(samplesOf));
    const decibels = (heard) => {{
        let [signal, noise] = [0, 0];
        said.subarray(0, 15 * 12000).forEach((sample, at) => {{
            signal += sample ** 2;
            noise += (sample - heard[at]) ** 2;
        }});
        return 10 * Math.log10(signal / noise);
    }};
    return {{ size: audio.size, seconds, played: wav.type, own: decibels(own), browsers: decibels(browsers) }};
}}"""


def recording(samples):
    file = io.BytesIO()
    with wave.open(file, "wb") as clip:
        clip.setparams((1, 2, 16_000, 0, "NONE", ""))
        clip.writeframes(struct.pack(f"<{len(samples)}h", *(int(32767 * sample) for sample in samples)))
    return b64encode(file.getvalue()).decode()


def voice(seconds, loudness):
    """Four syllables a second: a gliding buzz and some breath, through the three resonances of a vowel."""
    rng, samples = Random(1), []
    for _ in range(4 * seconds):
        pitch, glide, phase, sound = rng.uniform(110, 260), rng.uniform(-0.3, 0.3), 0, []
        for at in range(4000):
            whole, phase = divmod(phase + pitch * (1 + glide * at / 4000) / 16_000, 1)
            sound.append((whole + rng.gauss(0, 0.02)) * math.sin(math.pi * at / 4000) ** 2)
        for hertz in (rng.uniform(300, 800), rng.uniform(900, 2200), rng.uniform(2400, 3200)):
            pull = 2 * 0.975 * math.cos(2 * math.pi * hertz / 16_000)
            for at in range(2, 4000):
                sound[at] += pull * sound[at - 1] - 0.975**2 * sound[at - 2]
        peak = max(map(abs, sound))
        samples += [loudness * sample / peak for sample in sound]
    return samples


async def test_the_web_client_is_sent_under_400_bytes_a_move_and_reads_them_whole(cluster, visit):
    sent = []

    async def relay(from_browser, to_browser):
        from_gateway, to_gateway = await asyncio.open_connection("127.0.0.1", cluster.runners[0].addresses[0][1])

        async def carry(reader, writer):
            is_socket = False
            while data := await reader.read(65536):
                if is_socket := is_socket or data.startswith(b"HTTP/1.1 101"):
                    sent.append(len(data))
                writer.write(data)
            writer.close()

        await asyncio.gather(carry(from_browser, to_gateway), carry(from_gateway, to_browser), return_exceptions=True)

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    player = await visit("小芳", url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", go=False)
    async with table(cluster.url, "baifen", people=3, auto_play_s=600) as others:
        await player.join(others[0].state["room"])
        await player.press("ready")
        await others[0].until(lambda state: state["seats"][3] and state["seats"][3]["ready"])
        sent.clear()
        playing = asyncio.create_task(play(others))
        await player.page.wait_for_selector("[data-phase=playing]")
        await player.play_hand()
        await playing
    server.close()
    [hand] = (await player.api.request("GET", f"/matches/{player.state['match']}"))["hands"]

    assert 32 < sum(sent) / len(hand["moves"]) < 400
    assert player.state["view"]["summary"] == others[0].state["view"]["summary"] == hand["summary"]


async def test_the_page_inflates_real_frames_and_every_kind_of_block(visit):
    deflater, rng = Deflater(), Random(1)
    match = played_match(GAMES["paohuzi"], rng, hands=1)
    hall = b'{"t":"hall","online":"%b"}' % ("牌".join(rng.randbytes(5).hex() for _ in range(9000)) + "x" * 999).encode()
    frames = [*match.seats[0], hall, *match.spectator, b'{"t":"hall_changes",' + hall[-1500:]]
    messages = [deflater.deflated(frame) for frame in frames]
    for level, strategy in ((0, zlib.Z_DEFAULT_STRATEGY), (9, zlib.Z_FIXED), (9, zlib.Z_DEFAULT_STRATEGY)):
        packer = zlib.compressobj(level, wbits=-15, strategy=strategy)
        messages.append(b"\x09" + packer.compress(hall) + packer.flush())
    page = (await visit()).page
    texts = await page.evaluate(INFLATE, [b64encode(message).decode() for message in messages])

    assert [text.encode() for text in texts] == [*frames, hall, hall, hall]
    with pytest.raises(Exception, match="ends too soon"):
        await page.evaluate(INFLATE, [b64encode(messages[0][:40]).decode()])


async def test_the_longest_clip_is_under_80_kb_and_clear_to_this_page_and_to_the_browsers_own_decoder(visit):
    page, rng = (await visit()).page, Random(1)
    loud = await page.evaluate(RECORD, recording(voice(4, loudness=0.9) * 5))
    quiet = await page.evaluate(RECORD, recording(voice(1, loudness=0.02)))
    noise = await page.evaluate(RECORD, recording([rng.choice((-1, 1)) for _ in range(16_000)] * 15))

    assert (loud["seconds"], loud["played"], noise["seconds"]) == (15, "audio/wav", 15)
    assert max(loud["size"], noise["size"]) < 80_000
    for clip in (loud, quiet):
        assert clip["own"] > 24 and clip["browsers"] == pytest.approx(clip["own"], abs=0.1)


async def test_clips_are_fetched_one_at_a_time_and_not_at_all_once_their_speaker_is_muted(cluster, visit):
    player, held = await listening(visit, "小芳"), []
    await player.page.route("**/clips/*", lambda route: held.append(route))
    async with table(cluster.url, people=2) as (loud, other):
        await player.join(loud.state["room"])
        await player.press("chat")
        for speaker, seconds in ((other, 0.5), (loud, 0.7), (other, 0.4), (other, 0.6)):
            await send_clip(speaker, seconds)
        await player.page.wait_for_function("() => document.querySelectorAll('.log li').length === 4")
        await player.press("mute", "chat")
        for count in (1, 2, 3):
            await eventually(lambda count=count: len(held) >= count)
            assert len(held) == count
            await held[-1].continue_()
        await player.page.wait_for_function("() => heard.length === 3")

    assert await player.page.evaluate("heard") == pytest.approx([0.5, 0.4, 0.6], abs=0.01)
    assert len(held) == 3
