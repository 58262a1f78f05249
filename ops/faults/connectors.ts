import type { Catalogue } from "./translate.js";

/** What several connectors say alike, and what the core says of any of them. */
export const CONNECTORS: Catalogue = {
  "{id} is offline": "{id} 已离线",
  'Run "doctor"': '请运行 "doctor"',
  "The connector is stopped": "连接已停止",
  "Start the bridge": "请启动桥接程序",
  "It resumes by itself": "会自动恢复",
  "Check this computer's network": "请检查本机的网络",
  "code {code}": "错误码 {code}",
  "no answer": "没有回应",
  "the handshake failed": "握手失败",
  "the answer proves nothing": "从答复看不出是否送达",
  "the request was rejected as malformed": "请求因格式有误被拒绝",
  "the media could not be uploaded": "图片或语音上传失败",
  "the comment area is closed to replies": "评论区已关闭回复",
  "the platform did not answer in time": "平台没有及时答复",

  "A friend request or an invitation is waiting": "有好友申请或入群邀请等你处理",
  "Answer it on the console's People page, or send /requests": "请到控制台的“人”页处理，或发送 /requests",
  "The answer to a friend request or an invitation failed, or was never confirmed":
    "对好友申请或入群邀请的答复失败了，或一直没有得到确认",
  'Run "requests" to see why, and answer it in the platform\'s own app':
    '请运行 "requests" 查看原因，并到平台自己的 App 里处理',
  "the process stopped before it had the platform's answer": "还没收到平台的答复，程序就停了",
  "another request has the same handle; answer both in the platform's own app":
    "另一个请求的标识和它相同，请到平台自己的 App 里处理这两个",
  "the list never showed it": "好友或群列表里一直没有出现",
  "a newer request replaced it": "已被较新的请求取代",
  "blocked, or too many are waiting": "对方已被屏蔽，或等待处理的太多",
};
