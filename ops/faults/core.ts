import type { Catalogue } from "./translate.js";

/** Failed turns, paused consolidation, the vault, and the bridge's own troubles. */
export const CORE: Catalogue = {
  "The character leaves no room for messages in the prompt": "人设太长，提示词里放不下消息了",
  "Shorten persona.instructions, or raise model.maxInputTokens":
    "请缩短 persona.instructions，或调高 model.maxInputTokens",
  "The bridge stopped during this turn's call, four times over": "这个回合调用模型时，桥接程序已经四次中途停止",
  'Look in the log for why it keeps stopping, then run "turns retry"':
    '请在日志里查找反复停止的原因，再运行 "turns retry"',

  "Consolidation is paused": "记忆整理已暂停",
  'Run "consolidate" to try again': "可在控制台的总览页点“整理记忆”重试",
  "The rest goes on at the next daily time": "其余部分会在下一次每日整理时继续",
  "The run has used its calls for one segment": "这次整理已用完一段的调用次数",
  'Run "consolidate" to go on, or raise memory.callsPerSegment':
    "请在控制台的总览页点“整理记忆”继续，或调高 memory.callsPerSegment",
  "The bridge stopped during this page's call, four times over": "整理这一页时，桥接程序已经四次中途停止",
  "Look in the log for why": "原因请看日志",
  "The host could not read a trace": "宿主程序读不到一条 trace",
  "Call recoverConsolidations()": "请调用 recoverConsolidations()",
  "The model is paused": "模型已暂停使用",
  '"status" says why': '原因可用 "status" 查看',
  "The model's patch was rejected": "模型对记忆的修改没有被采纳",
  "It asked for context that it was not offered": "它索要了并未提供的上下文",
  "It cited a source that it was not shown": "它引用了没给它看过的来源",
  "It touched a record that it was not shown": "它改动了没给它看过的记忆",
  "It named a subject who had not spoken in its sources": "它写到的人没有在来源里发过言",
  "Try again, or route consolidation to a stronger model": "请重试，或让更强的模型来整理记忆",
  "A page that could not be consolidated has been set aside": "有一页消息整理不了，已先搁置",
  'Run "consolidate" to pay for another try': "可在控制台的总览页点“整理记忆”再试一次，这会产生费用",

  "vault/{folder*}/{file*} is left alone, as {why}": "没有改动 vault/{folder*}/{file*}：{why}",
  "it is over 8 MiB": "它超过了 8 MiB",
  "it is not UTF-8": "它不是 UTF-8 编码",
  "it cannot be read": "它无法读取",
  "its front matter cannot be read": "它开头的属性区无法解析",
  "its front matter has no closing ---": "它开头的属性区缺少结尾的 ---",
  "it holds a merge conflict": "里面有合并冲突",
  "an entry is over {count} characters": "有一条超过了 {count} 个字",
  "two entries end in ^r{id}": "有两条都以 ^r{id} 结尾",
  "Correct it": "请改正它",
  "Until then it may hold what has since been changed or forgotten": "在此之前，它可能还留着已被修改或遗忘的内容",

  "The old settings stay, because {why}": "仍在使用旧的设置，原因：{why}",
  "config.yaml is empty": "config.yaml 是空的",
  "Correct the file and save it again": "请改正文件后重新保存",
  "The restart failed, so the old connections stay": "重启失败，仍在使用原来的连接",
  "Put that right, and restart again": "请解决后再重启一次",
  "The console cannot listen on {host}:{port}": "控制台无法监听 {host}:{port}",
  "Stop what uses that port, or change console.listen": "请关掉占用该端口的程序，或修改 console.listen",
  "This copy has no Bilibili connector": "这份程序不含 B 站连接",
  "Take it out of connectors in config.yaml": "请把它从 config.yaml 的 connectors 里删掉",
  "The MCP server {name} cannot be reached, so its tools are not offered":
    "连不上 MCP 服务器 {name}，它的工具暂时不可用",
  "Check mcp.{name}": "请检查 mcp.{name}",
  "It is tried again each minute": "每分钟会重试一次",
  "Redis is down, so messages are stored but not answered": "Redis 不可用，消息会保存，但不会回复",
  "It refused the login": "它拒绝了登录",
  "Correct the password in redisUrl": "请改正 redisUrl 里的密码",
  "It cannot be reached": "连不上它",
  "Start it, or correct or remove redisUrl": "请启动它，或者改正或删掉 redisUrl",
  "Cannot write {file*}: {error*}": "无法写入 {file*}: {error*}",
  'And {count} more; "status" shows them': '还有 {count} 条，运行 "status" 可以看到',
  "This is a demo: the model and the people are scripted, and nothing is sent anywhere":
    "这是演示：模型和聊天的人都是脚本，消息不会发到任何地方",
  'For a real account and model, run "npm start"': '要用真的账号和模型，请运行 "npm start"',
  "Free some space on that disk, and check that it is writable": "请给那个磁盘腾出空间，并确认它可以写入",
  "PostgreSQL cannot be used: {why}": "PostgreSQL 不可用：{why}",
  "Check that it is running and has room, and that databaseUrl is right":
    "请确认它在运行、空间足够，且 databaseUrl 正确",
};
