/** Research, learning, language, science, health and the home. */
export const knowledge: string = `
# research
paper, publication, 论文 文献 < article, study, preprint, arxiv, pubmed, journal, literature, manuscript, thesis, peer reviewed, doi, 期刊 > academic, research
academic, scholarly, scientific, scholar, 学术 科研 < google scholar, semantic scholar, researcher, science, evidence, 学者 科学 > paper, research
citation, cite, reference, bibliography, 引用 参考文献 引文 < bibtex, zotero, apa, mla, sources > paper
author, writer, 作者 < written by, who wrote, 作家
encyclopedia, wikipedia, wiki, 百科 维基百科 < wikidata, who was, general knowledge, biography, 词条 > article, knowledge
history, historical, 历史 < ancient, century, era, civilization, war, dynasty, medieval, empire, 朝代 古代
book, 书 书籍 图书 < novel, ebook, reading, isbn, goodreads, kindle, bestseller, fiction, chapter, literature, library, 小说 读书 阅读
religion, 宗教 < bible, quran, scripture, verse, prayer, hadith, faith, spiritual, church, buddhism, islam, christian, god, 圣经 佛经
philosophy, 哲学 < ethics, stoic, philosopher, moral, wisdom
quote, quotation, 名言 语录 < saying, proverb, aphorism, inspirational, motivational, 格言

# learning
learn, learning, study, education, 学习 教育 < teach, student, teacher, tutor, lesson, homework, beginner, master, skill, practice, educational, 学 教学 学生 辅导
course, class, 课程 < curriculum, syllabus, lecture, mooc, coursera, udemy, training, certification, bootcamp, workshop, 网课 培训 > learn
school, university, college, 学校 大学 < campus, admission, degree, scholarship, tuition, graduate, major, 高校 留学 高考 > education
exam, test, quiz, 考试 测验 < assessment, practice questions, sat, ielts, toefl, gre, grade, multiple choice, 题目 试题 成绩 > learn
flashcard, flash card, 闪卡 记忆卡 < anki, spaced repetition, memorize, deck, revision, 背单词 复习 > learn
child, kid, children, 儿童 孩子 < toddler, baby, parenting, preschool, family, parent, 育儿 宝宝 亲子
lecture, tutorial, 讲座 < explainer, talk, seminar, conference, ted, 演讲 > learn
language learning, 语言学习 < duolingo, speaking practice, conversation practice, accent, 口语 学英语 > language, learn
coach, coaching, mentor, 教练 导师 < self improvement, personal growth, motivation, advice, 成长

# language
translate, translation, translator, 翻译 < how do you say, in spanish, into spanish, in french, into french, into english, in english, into chinese, into german, into japanese, localize, localization, i18n, deepl, 译 译成 本地化 > language
language, 语言 < english, spanish, french, german, italian, portuguese, mandarin, japanese, korean, arabic, russian, hindi, multilingual, fluent, foreign language, 英语 英文 中文 日语 法语 外语
dictionary, definition, define, 词典 字典 释义 < meaning, mean, synonym, antonym, thesaurus, etymology, vocabulary, pronunciation, idiom, 意思 同义词 词汇 发音 成语 > word
grammar, spelling, proofread, 语法 拼写 校对 < typo, spell check, punctuation, mistakes, 错别字 纠错 > writing
writing, write, 写作 撰写 < compose, draft, essay, copywriting, copy, author, content creation, 文案 作文 写
rewrite, paraphrase, rephrase, 改写 润色 < reword, polish, humanize, simplify, tone, more natural, 重写 > writing, text
story, storytelling, 故事 < tale, narrative, plot, fiction, screenplay, bedtime story, character, 剧本 情节 > writing
poem, poetry, 诗 诗歌 诗词 < haiku, rhyme, verse, sonnet, 古诗 > writing
plagiarism, 抄袭 查重 < originality, ai detection, ai generated
word count, 字数 < character count, length, readability

# mathematics
math, mathematics, maths, 数学 < arithmetic, algebra, calculus, geometry, equation, integral, derivative, wolfram, square root, factorial, prime, trigonometry, logarithm, expression, 方程 积分 算术 表达式 > calculate
sum, add, addition, 求和 相加 加法 之和 < plus, total, add up, add together, 加 总和 加起来 > number, calculate
subtract, subtraction, 减法 相减 < minus, difference, 减 > calculate
multiply, multiplication, 乘法 相乘 < times, product, 乘 乘以 > calculate
divide, division, 除法 < divided by, quotient, remainder, modulo, 除以 > calculate
number, 数字 数 < digit, integer, numeric, figure, decimal, 整数
average, mean, 平均 平均值 均值 < median, mode, variance, standard deviation, percentile, probability, regression, distribution, 中位数 方差 概率 > statistics
maximum, max, 最大 最大值 最高 < highest, largest, peak
minimum, min, 最小 最小值 最低 < lowest, smallest
percent, percentage, 百分比 < ratio, proportion, 比率
matrix, 矩阵 < determinant, eigenvalue, linear algebra, tensor, 行列式
unit, measurement, 单位 < metric, imperial, inches, feet, meters, kilograms, pounds, ounces, liters, gallons, 单位换算 > convert
latex, tex < typeset, overleaf > formula

# science
space, astronomy, 太空 天文 航天 < nasa, planet, mars, moon, star, galaxy, asteroid, satellite, rocket, iss, space station, telescope, orbit, astronaut, rover, spacex, universe, 卫星 火星 行星 宇宙 火箭
chemistry, chemical, 化学 < molecule, compound, element, reaction, periodic table, pubchem, 分子 化合物
biology, 生物 < gene, protein, dna, genome, genetic, cell, species, variant, enzyme, bioinformatics, 基因 蛋白质
physics, 物理 < quantum, force, energy, particle, mechanics, relativity, 量子
animal, pet, 动物 宠物 < dog, cat, bird, wildlife, breed, puppy, vet, 狗 猫 鸟
plant, garden, gardening, 植物 园艺 < flower, crop, soil, houseplant, farming, agriculture, seeds, 花 农业 种植
energy, electricity, 能源 电力 < power, solar, battery, grid, utility, kwh, 电量 电池
geology, 地质 < mineral, rock, volcano, fossil, 矿物
engineering, 工程学 < mechanical, circuit, electronics, pcb, simulation, 电路 机械

# health
health, medical, medicine, healthcare, 健康 医疗 医学 < doctor, hospital, patient, clinic, clinical, physician, wellness, fhir, 医生 医院 患者
disease, illness, condition, 疾病 < symptom, diagnosis, cancer, diabetes, covid, flu, infection, pain, fever, sick, treatment, therapy, outbreak, 症状 治疗 诊断 癌症 > health
drug, medication, 药物 药品 药 < pill, prescription, dosage, side effect, pharmacy, pharmaceutical, fda, vaccine, supplement, 副作用 疫苗 > health
clinical trial, 临床试验 < trial, eligibility, recruiting > medical, study
fitness, workout, exercise, 健身 锻炼 运动 < gym, training, running, yoga, muscle, cardio, strength, weight loss, lose weight, strava, steps, abs, get in shape, bmi, 跑步 减肥 瑜伽 > health
sleep, 睡眠 < insomnia, heart rate, fitbit, wearable, recovery, 心率 失眠 > health
mental health, 心理健康 心理 < stress, anxiety, depression, meditation, mindfulness, mood, therapist, wellbeing, relax, 冥想 焦虑 压力

# smart home
smart home, home automation, 智能家居 < home assistant, homekit, iot, alexa, zigbee, appliance, smart plug, 物联网 米家 > device
light, lamp, 灯 灯光 < bulb, dim, brightness, hue, lighting, 开灯 关灯 > smart home
thermostat, 温控 恒温器 < heating, air conditioning, hvac, ac, fan, 空调 暖气 > temperature, smart home
sensor, 传感器 感测器 < detector, reading, arduino, raspberry pi, esp32, serial port, bluetooth, 蓝牙 串口 > device
robot, 机器人 < drone, vacuum, ros, 无人机
`
