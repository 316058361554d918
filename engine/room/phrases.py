"""The quick phrases. An id also names the phrase's clip in the operator's folder of voices."""

from engine.words import Text

PHRASES = {
    "hello": Text("大家好，很高兴和各位同桌", "Hello everyone, glad to play with you"),
    "hurry": Text("快点出牌吧，茶都凉了", "Do play, the tea is getting cold"),
    "thinking": Text("别催，让我想一想", "Give me a moment to think"),
    "well_played": Text("这手牌打得真漂亮", "Beautifully played"),
    "lucky": Text("今天手气真不错", "My luck is in today"),
    "unlucky": Text("这把牌太差了", "What a dreadful hand"),
    "away": Text("不好意思，我离开一下", "Sorry, I must step away"),
    "network": Text("刚才网络不好，久等了", "My connection dropped, thanks for waiting"),
    "again": Text("别走，再来一场", "Stay for another match"),
    "goodbye": Text("下次再玩，再见", "Until next time"),
}
