/** Pictures, sound, video, design, news, social networks and play. */
export const media: string = `
# images
image, picture, photo, 图片 图像 照片 影像 < pic, img, photograph, png, jpg, jpeg, webp, thumbnail, wallpaper, graphic, visual, unsplash, 图 相片 壁纸 配图
draw, paint, illustrate, 绘制 画 绘画 < sketch, illustration, text to image, dall e, dalle, midjourney, stable diffusion, render, 文生图 插画 作图 > image, generate
crop, resize, rotate, 裁剪 缩放 旋转 < flip, trim, scale, upscale, enlarge, 翻转 放大 缩小 > image, edit
filter, effect, 滤镜 特效 < blur, sharpen, brightness, contrast, grayscale, retouch, photoshop, 模糊 修图 亮度 > image
background, 背景 < backdrop, cutout, transparent, 抠图
face, 人脸 < facial, portrait, selfie, headshot, avatar, 头像
gif, meme, 动图 表情包 梗图 < giphy, sticker, funny picture > image
camera, 相机 摄像头 < webcam, photography, 拍照 摄影
art, artwork, 艺术 艺术品 < painting, artist, museum, gallery, sculpture, exhibition, masterpiece, painter, 画作 美术 藏品 展览
image recognition, vision, 图像识别 视觉 < object detection, what is in picture, describe image, 看图 目标检测 > image
stock photo, 图库 素材 < royalty free, pexels, pixabay, getty > image

# design
design, 设计 < mockup, wireframe, prototype, figma, sketch, canva, layout, poster, banner, flyer, 原型 海报 设计稿
ui, user interface, interface, 界面 介面 < ux, frontend, front end, gui, 前端 > design, component
icon, logo, 图标 图示 标志 < svg, favicon, glyph, emblem, symbol
color, colour, 颜色 色彩 < palette, hex, rgb, hue, shade, gradient, 配色
layer, frame, canvas, 图层 画布 < artboard, whiteboard, miro, shape, rectangle, 白板 形状
3d, 三维 < blender, mesh, cad, scene, texture, material, unity, unreal, godot, 3d model, 建模 场景 材质
animation, animate, 动画 < motion, transition, keyframe, 动效

# audio
audio, sound, 音频 声音 音讯 < mp3, wav, recording, sound effect, noise, 录音 音效
music, song, track, 音乐 歌曲 歌 < tune, album, spotify, melody, band, singer, artist, genre, jazz, rock, pop, hip hop, listen, 专辑 歌手 听歌
playlist, 歌单 播放列表 < mix, mixtape, queue > music
play, playback, 播放 < put on, listen, stream, player, skip, next track, 放 播放器
volume, 音量 < louder, quieter, mute, turn up, turn down, 静音
lyrics, 歌词 > music
chord, 和弦 < guitar, piano, midi, notation, sheet music, tempo, instrument, scale, 乐谱 吉他 钢琴 > music
podcast, 播客 < episode, radio, audiobook, show, 电台 广播 > audio
text to speech, tts, speech, voice, 语音 语音合成 < read aloud, speak, say aloud, out loud, narrate, narration, voiceover, pronounce, 朗读 配音 > audio
transcribe, transcript, transcription, speech to text, 转录 转写 语音识别 < stt, dictation, whisper, what was said, 文字稿 逐字稿 听写 > audio, subtitle

# video
video, 视频 影片 视讯 < clip, footage, mp4, youtube, vimeo, vlog, reel, ffmpeg, 短视频 录像 剪辑
youtube, yt, 油管 < youtuber > video, channel
bilibili, 哔哩哔哩 b站 < 弹幕 up主 番剧 > video
subtitle, caption, 字幕 < srt, closed captions > transcript, video
movie, film, cinema, 电影 < imdb, tmdb, actor, actress, director, box office, trailer, showtime, documentary, thriller, comedy, watch, 影院 票房 演员 导演 豆瓣
tv, television, tv show, series, 电视 电视剧 剧集 < netflix, hulu, episode, season, sitcom, binge, streaming, show, watch, 综艺 节目 > movie
anime, manga, 动漫 漫画 < comic, cartoon, 番剧 二次元 动画片
livestream, live stream, 直播 < twitch, streamer, broadcast, 主播
trim, cut, clip, 剪切 截取 < splice, shorten, montage, 剪 > edit, video
frame, thumbnail, cover, 帧 缩略图 封面 < keyframe, still > video, image

# news
news, 新闻 资讯 < headline, breaking, current events, press, happening, article, story, journalism, newspaper, coverage, bbc, cnn, reuters, latest developments, updates, 头条 快讯 时事 要闻 报道 消息
technology, tech, 科技 技术 < innovation, gadgets, silicon valley, 数码
hacker news, hackernews, hn < y combinator, product hunt > news, story
entertainment, 娱乐 < celebrity, gossip, pop culture, showbiz, 明星 八卦

# social networks
social media, social network, social, 社交媒体 社交 社群 < facebook, instagram, threads, mastodon, bluesky, pinterest, snapchat, influencer, 自媒体 网红 > post
twitter, tweet, 推特 推文 < retweet, x com > social media, post
reddit, subreddit < redditor, karma > forum, post
forum, community, 论坛 社区 < discussion board, discourse, quora, 贴吧
tiktok, douyin, 抖音 < kuaishou, 快手 > video
weibo, 微博 > social media, trending
zhihu, 知乎 > question, trending
xiaohongshu, rednote, 小红书 > note, social media
follower, 粉丝 < subscriber, fans, following, friend, 好友 关注者
timeline, feed, 时间线 信息流 < home feed, wall, 动态
dating, 约会 交友 < tinder, relationship, romance, matchmaking, love, 恋爱 相亲

# games
game, gaming, 游戏 < video game, play, steam, xbox, playstation, nintendo, gamer, esports, minecraft, pokemon, league of legends, multiplayer, 电竞 玩 手游
board game, card game, 桌游 < chess, poker, tic tac toe, checkers, deck, cards, magic the gathering, 象棋 国际象棋 围棋 卡牌 棋 > game
puzzle, riddle, 谜题 谜语 < crossword, sudoku, wordle, brain teaser, 数独 > game
role play, roleplay, rpg, 角色扮演 < adventure, dungeon, dnd, dungeons and dragons, quest, character, fantasy, 冒险 > game, story
trivia, quiz, 问答 测验 < fun fact, test knowledge, 冷知识 > game
joke, humor, 笑话 幽默 < funny, pun, laugh, amusing, roast, 段子 搞笑
player, 玩家 球员 选手 < athlete, roster, champion, hero, 英雄
character, 角色 < hero, avatar, npc, class, build, 人物
weapon, equipment, gear, 武器 装备 < loot, armor, skill, ability, 技能 道具 > game
achievement, 成就 < trophy, badge, level up, walkthrough, 关卡 > game

# sport
sport, 体育 运动 < football, soccer, basketball, baseball, hockey, tennis, cricket, golf, rugby, nba, nfl, mlb, nhl, premier league, formula 1, f1, olympics, world cup, racing, 足球 篮球 网球 赛车
match, fixture, game, 比赛 赛事 < tournament, league, playoff, championship, season, race, 联赛 赛程 > sport
score, 比分 得分 < who won, standings, result, 积分 战绩 > sport
bet, betting, odds, 赔率 投注 < wager, gambling, lottery, prediction market, 彩票
concert, live event, 演唱会 演出 < gig, festival, theater, show, ticketmaster, performance, 音乐会 > event, ticket

# divination
astrology, horoscope, zodiac, 星座 占星 运势 < birth chart, natal chart, star sign, aries, taurus, gemini, leo, virgo, libra, scorpio, sagittarius, capricorn, aquarius, pisces, 星盘 生肖
fortune telling, divination, fortune, 占卜 算命 < tarot, i ching, numerology, feng shui, destiny, fate, luck, 塔罗 塔罗牌 易经 风水 命理 紫微 命盘
bazi, four pillars, 八字 四柱 < 生辰 生辰八字 五行 天干 地支 > fortune telling
lunar calendar, almanac, chinese calendar, 农历 黄历 阴历 < auspicious, solar term, 宜忌 吉日 节气 > calendar
personality, 性格 人格 < mbti, enneagram, introvert, extrovert, temperament
`
