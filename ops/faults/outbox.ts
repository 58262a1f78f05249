import type { Catalogue } from "./translate.js";

/** The core's steps in a bubble's trail, and its alerts about sending. */
export const OUTBOX: Catalogue = {
  "handed to the connector": "已交给连接发送",
  "the platform's answer": "平台确认收到",
  "the platform's late answer": "平台后来确认收到",
  "the platform showed it as sent": "平台显示已发出",
  "a late answer: {why}": "迟到的答复：{why}",
  "its echo was that of bubble {id}": "平台显示的那条其实是消息 {id}",
  "the process stopped before it had stored the platform's answer": "还没记下平台的答复，程序就停了",
  "it may have been sent after the backup was made": "备份之后它可能已经发出",
  "the store was restored": "数据已从备份恢复",
  "the operator saw it arrive": "你确认它已送达",
  "the operator gave it up": "你放弃了它",
  "the operator sent it again, as bubble {id}": "你重发了它，新的是消息 {id}",
  "the operator muted the persona": "你开启了静音",
  "the person opted out": "对方不想收到主动消息",
  "the persona may not write first now": "现在不能主动发言",
  "the reply is too long": "这次回复太长",
  "the message that it answers has not been read to its end": "要回复的长消息还没读完",
  "Replies to {chat} keep failing ({why}), so its turns are paused":
    "发往 {chat} 的回复接连失败（{why}），已暂停那里的回合",
  "Check that the account may speak there": "请确认账号能在那里发言",
  "One turn is tried now and then, at least once an hour": "之后会不时试一个回合，至少每小时一次",
  "its deadline passed": "过了时效",
  "a new message came while it was being typed": "输入时来了新消息",
  "a newer turn replaced it": "已被较新的回合取代",
  "the message that it answered was withdrawn": "它要回复的消息被撤回了",
  "what it answered was forgotten": "它要回复的内容已被遗忘",
  "it was forgotten": "它已被遗忘",
  "its group is no longer allowed": "这个群已不在允许的范围内",
  "an earlier bubble of its reply was refused": "同一次回复里前面的一条被拒绝了",
  "its sticker is no longer to be had": "这个表情包已不可用",
  "the platform allows no links": "平台的限制：不能发链接",
  "the platform allows no more replies to that message": "平台的限制：不能再回复那条消息",

  "Several sends in the last hour may not have arrived": "最近一小时有几条消息可能没有送达",
  'Check that the account is logged in and not restricted, then see "outbox list"':
    '请确认账号已登录且没有受限，再查看发件箱或 "outbox list"',
  "A message in {conversation} went unanswered: twice its reply could not be sent in time":
    "{conversation} 里有一条消息没有回复：两次都没能及时发出",
  'See "outbox list cancelled", and check that the account may speak there':
    '请查看 "outbox list cancelled"，并确认账号能在那里发言',
  "Messages in {conversation} went unanswered, because the platform's time to reply had passed":
    "{conversation} 里有消息没有回复，因为已过平台的回复时限",
  "That is expected after a sleep or at a cap": "刚睡醒或用量到了上限时，这是正常的",
  'Otherwise see "status" for what holds replies up': '否则请用 "status" 看看是什么耽误了回复',
};
