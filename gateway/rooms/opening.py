"""Whether a room may be opened now, and at what price."""

from collections.abc import Callable
from dataclasses import replace

from cluster import refusals
from cluster.live_settings import LiveSettings
from cluster.messages.shard import CreateRoom
from engine.room import capabilities
from engine.room.refusals import refusal
from engine.words import Refusal, Text
from gateway.rooms.calls import Calls


def priced(calls: Calls, live: LiveSettings, message: CreateRoom, shown_price: int | None) -> CreateRoom:
    """The message with its price, which no node works out again. Raises `Refusal`."""
    setup = message.setup
    _must_be_supported(message, calls.offers)
    live.must_take_rooms(setup.game)
    if message.practice is not None:
        if not live.practice:
            raise Refusal("practice_off", Text("练习暂未开放", "The operator has turned practice off"))
        return replace(message, share=0)
    share = live.seat_price(calls.wiring.clock(), setup.game, setup.hands)
    price = share * calls.wiring.games[setup.game].seats(setup.options)
    if shown_price not in (None, price):
        raise price_changed(price)
    return replace(message, share=share)


def price_changed(price: int) -> Refusal:
    text = Text(f"房费已变为 {price} 张房卡，请确认后再试", f"The price is now {price}; confirm it to go on")
    return Refusal("price_changed", text, price=price)


def _must_be_supported(message: CreateRoom, offers: Callable[[str], bool]) -> None:
    """The room may have to wait for the end of an upgrade."""
    setup = message.setup
    if not offers(capabilities.game(setup.game)):
        raise refusals.game_not_offered()
    needs = {
        capabilities.HINTS_OFF: not setup.hints,
        capabilities.SPECTATORS: setup.spectators,
        capabilities.AUTO_PLAY: setup.auto_play_s is not None,
        capabilities.ROOMS_FOR_OTHERS: not message.host_sits,
        capabilities.REMATCH: message.rematch is not None,
        capabilities.PRACTICE: message.practice is not None,
        capabilities.CLUBS: message.table is not None,
    }
    if any(needed and not offers(name) for name, needed in needs.items()):
        raise refusal("unsupported")
