/** Databases, files, spreadsheets, charts, memory and machine learning. */
export const data: string = `
# databases
database, db, 数据库 资料库 < datastore, data store, postgres, postgresql, mysql, sqlite, mariadb, oracle, mssql, supabase, mongodb, dynamodb, 库 数据存储 库表 > table, sql
mongodb, mongo < atlas, nosql, bson > database, collection
postgres, postgresql, pg, psql < supabase, neon > sql, database
sql < select, join, where clause, statement, stored procedure, 语句 > query, database
query, 查询 < select, look up, ask database > find, sql
table, collection, 表 数据表 集合 资料表 < relation > database
row, record, document, 记录 文档 行 < entry, tuple, 数据 > table, collection
column, field, 列 字段 栏位 < attribute > table
schema, 表结构 模式 结构 < shape, data model, fields, columns, ddl, structure, layout, erd, data types > table, describe
index, indexes, indices, 索引 < speed up query, faster lookup, faster queries
aggregate, aggregation, 聚合 汇总 < group by, grouped, rollup, roll up, average, sum, totals, per, pipeline, 分组 平均
explain, query plan, execution plan, 执行计划 查询计划 < slow query, winning plan, 慢查询 > performance
migration, migrate, 迁移 < alter table, schema change > schema
transaction, 事务 < commit, rollback, atomic
upsert > insert, update
cache, redis, 缓存 快取 < memcached, key value, kv, ttl, expire, valkey, 键值
warehouse, data warehouse, 数据仓库 数仓 < bigquery, snowflake, redshift, databricks, clickhouse, duckdb, lakehouse, etl, dbt > sql
elasticsearch, opensearch, full text, 全文检索 < solr, algolia, meilisearch > search, index
vector, embedding, 向量 嵌入 < semantic search, similarity, rag, pinecone, qdrant, chroma, milvus, weaviate, nearest neighbor, 语义
view, materialized view, 视图 检视表 > table
primary key, foreign key, constraint, 主键 外键 约束 < unique, relationship > schema
trigger, stored procedure, 触发器 存储过程 > sql, function
replica, replication, shard, 主从 分片 < failover, primary > database
connection string, dsn, 连接字符串 连接串 < uri, connection pool > connect, database
key, 键 < keyspace, hash, sorted set, 键名 > value
lock, deadlock, 死锁 锁 < blocking query, vacuum, bloat > database
data source, datasource, 数据源 资料来源 > database
seed, fixture, mock data, 测试数据 < fake data, sample data, dummy data > insert

# files
file, 文件 档案 文档 < document, txt, filename, 文件名 > path
directory, folder, dir, 目录 文件夹 资料夹 < subfolder, subdirectory, mkdir, 子目录 路径 > file, path
filesystem, file system, fs, 文件系统 < disk, on disk, local file, hard drive > file, directory
path, 路径 < location, filepath
drive, cloud storage, 网盘 云盘 < google drive, dropbox, onedrive, sharepoint, icloud, gdrive > file
modified, timestamp, 修改时间 < last changed, mtime, creation time, how old > metadata, info
json, yaml, xml, toml > format, data
binary, base64, 二进制 < blob, bytes
extension, file type, mime, 扩展名 后缀 < suffix, 副档名 > file
symlink, shortcut, 符号链接 软链接 < symbolic link > file
encoding, charset, 字符集 < utf, unicode, ascii, 乱码 > text
working directory, cwd, pwd, 工作目录 当前目录 > directory

# office documents
document, doc, 文档 文件 文稿 < paper, write up, manuscript, letter, memo
word, docx, word document < microsoft word, google docs > document
pdf < acrobat, scanned, ebook > document
markdown, md > text, document
paragraph, 段落 < passage, section, block, 章节 > text
heading, header, 标题 < headline, subheading, table of contents, toc, outline, 大纲 页眉
footnote, endnote, footer, 脚注 尾注 页脚
font, 字体 字型 < bold, italic, underline, typeface, typography, 加粗 斜体 字号 下划线 > format, style
presentation, slide, powerpoint, ppt, pptx, 演示文稿 幻灯片 简报 投影片 < deck, slide deck, keynote, slideshow, pitch, 演示
watermark, 水印 浮水印
signature, sign, 签名 签署 < docusign, esign, 电子签
ocr, text recognition, 文字识别 < scanned, handwriting, text from image, read image > image, extract
form, survey, questionnaire, 表单 问卷 < poll, typeform, responses, 调查
page break, page number, 分页符 页码 > document
bullet, numbered list, 项目符号 < bullet points, 编号列表 > paragraph
border, shading, 边框 底纹 < outline, fill > format
track changes, revision, 修订 < redline > document
ebook, epub, 电子书 < mobi, kindle > book

# spreadsheets
spreadsheet, excel, sheet, xlsx, workbook, worksheet, 电子表格 表格 工作表 工作簿 试算表 < google sheets, xls, airtable, tabular > table, cell
csv, tsv < comma separated > spreadsheet, data
cell, 单元格 储存格 < range > spreadsheet
formula, 公式 < vlookup, equation > cell
pivot, pivot table, 透视表 数据透视表 < crosstab > spreadsheet
table, 表格 < grid, tabular, rows and columns

# charts
chart, graph, plot, 图表 统计图 < visualize, visualization, visualise, infographic, matplotlib, echarts, 可视化 绘图 画图 图 > data, diagram
bar chart, column chart, 柱状图 条形图 长条图 < histogram, bar graph, 直方图 > chart
line chart, 折线图 < trend line, line graph, area chart, 面积图 趋势图 曲线 > chart
pie chart, 饼图 圆饼图 < donut, proportion, share of, percentage, 占比 比例 > chart
scatter, 散点图 < correlation, bubble chart > chart
radar, 雷达图 < spider chart > chart
word cloud, wordcloud, 词云 词云图 < word frequency, 词频 > chart
heatmap, treemap, sankey, funnel, 热力图 矩形树图 桑基图 漏斗图 > chart
diagram, flowchart, 流程图 示意图 图解 < flow chart, uml, mermaid, graphviz, plantuml, sequence diagram, drawio, schematic, org chart, gantt, 架构图 时序图 甘特图 > chart, draw
mind map, mindmap, 思维导图 脑图 心智图 < concept map, markmap, xmind, brainstorm > diagram
analytics, business intelligence, 数据分析 < bi, tableau, power bi, looker, metabase, insight, 洞察 > data, report
box plot, boxplot, violin, 箱线图 箱形图 小提琴图 < distribution, quartile, 分布 > chart
network graph, 关系图 网络图 < nodes and edges, topology, 拓扑 > diagram
fishbone, 鱼骨图 < cause and effect, ishikawa > diagram
venn, 韦恩图 维恩图 < overlap, intersection > diagram
axis, legend, 坐标轴 座标轴 图例 < series, 轴 > chart

# memory and reasoning
memory, remember, memorize, 记忆 记住 < recall, keep in mind, for later, don t forget, long term, retain, know about, remembered, 回忆 记得 记下 > knowledge, observation, store
forget, 忘记 忘掉 遗忘 < no longer true, unlearn > delete, memory
knowledge graph, 知识图谱 图谱 < ontology, neo4j, cypher, graph database, triple > entity, relation, memory
entity, node, 实体 节点 < concept, thing, person
relation, relationship, edge, 关系 关联 < connection, link, related to, works at, connected, association
observation, fact, 观察 事实 < note, tidbit, detail, 观察记录 > memory
knowledge base, knowledge, kb, wiki, 知识库 知识 < confluence, help center, intranet, 维基 > document, page
think, thinking, reasoning, thought, 思考 推理 思维 < reason, step by step, think through, reflect, ponder, deliberate, brainstorm, work through, break down, mull, chain of thought, puzzle out, hypothesis, weigh, 反思 思路 想 > problem solving
sequential, step by step, 逐步 顺序 分步 < one by one, in order, in stages, 一步一步 一步步 步骤
decision, decide, 决策 决定 < pros and cons, trade off, choice, dilemma

# machine learning
ai, artificial intelligence, 人工智能 人工智慧 < llm, gpt, chatgpt, openai, claude, gemini, deepseek, language model, 大模型 智能
machine learning, ml, 机器学习 < deep learning, neural network, training, fine tune, inference, hugging face, huggingface, kaggle, nlp, 深度学习 训练 > model
model, 模型 < checkpoint, weights
prompt, 提示词 提示 < prompt engineering, system message
agent, assistant, bot, chatbot, 智能体 助手 机器人 < copilot, 代理
sentiment, 情感 情绪 舆情 < tone, mood, opinion, positive or negative, emotion
`
