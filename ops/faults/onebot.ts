import type { Catalogue } from "./translate.js";

/** QQ through NapCat and its like: the connection's faults, then what becomes of a send or a request. */
export const ONEBOT: Catalogue = {
  "No OneBot implementation is connected to {address}": "还没有 OneBot 客户端连到 {address}",
  "In NapCat, add a WebSocket client with the URL ws://{address}/onebot/v11/ws and this connector's token":
    "请在 NapCat 里添加一个 WebSocket 客户端，URL 填 ws://{address}/onebot/v11/ws，再填上这个连接的 token",
  "{address} is already in use": "{address} 已被占用",
  "Stop the program that holds it, perhaps another bridge, or give this connector's `listen:` another port":
    "请关掉占用它的程序（可能是另一个桥接程序），或给这个连接的 `listen:` 换个端口",
  "The bridge takes it as soon as it is free": "端口一空出来，桥接程序就会自动用上",
  "Cannot listen on {address}": "无法监听 {address}",
  "Set this connector's `listen:` to an address of this machine and a free port, such as 127.0.0.1:6199":
    "请把这个连接的 `listen:` 设为本机地址和空闲端口，例如 127.0.0.1:6199",
  "Cannot connect to {host}": "连不上 {host}",
  "Not connected to {host}": "还没有连上 {host}",
  "Start the OneBot implementation, turn on its WebSocket server, and check this connector's `url:`":
    "请启动 OneBot 客户端，打开它的 WebSocket 服务器，并检查这个连接的 `url:`",
  "QQ {found} connected, but this connector belongs to {expected}": "连上来的是 QQ {found}，但这个连接属于 {expected}",
  'To switch, set `account: "{found}"` on this connector': '要换号，请给这个连接设置 `account: "{found}"`',
  "To use both, add a second connector for it": "两个号都要用，就再添加一个连接",
  "The OneBot implementation and this connector have different tokens": "OneBot 客户端的 token 和这个连接的不一致",
  "Copy this connector's `token:` into the token field of the OneBot implementation's connection":
    "请把这个连接的 `token:` 复制到 OneBot 客户端连接设置的 token 一栏",
  "A connection did not say which account it is, and several connectors share its token":
    "连上来的客户端没有说明是哪个账号，而好几个连接共用它的 token",
  "Give each connector its own `token:`": "请给每个连接设置不同的 `token:`",
  "Only one connection of an API and Event pair is open": "API 和 Event 两条连接只连上了一条",
  "Point both at this connector, or use one Universal connection": "请把两条都指向这里，或改用一条 Universal 连接",
  "This connector's `url:` ends in /api or /event, which carry only half of the traffic":
    "这个连接的 `url:` 以 /api 或 /event 结尾，这样只能收或只能发",
  "Remove that ending": "请去掉这个结尾",
  "The connection opened, but get_login_info was never answered": "已经连上，但 get_login_info 一直没有回应",
  "Check the path of the URL, as LLOneBot stays silent on any path but /, or restart the OneBot implementation":
    "请检查 URL 的路径（LLOneBot 只在 / 上回应），或重启 OneBot 客户端",
  "The OneBot implementation is connected, but not logged in to QQ": "OneBot 客户端已连上，但还没有登录 QQ",
  "Log in there, usually by scanning its QR code": "请在那边登录，通常是扫它的二维码",
  "QQ has logged the account out": "账号被 QQ 下线了",
  "Restart the OneBot implementation and log in again": "请重启 OneBot 客户端，重新登录",
  "Several sends in a row were not confirmed, so sending is paused": "连续几次发送都没有得到确认，已暂停发送",
  "If this recurs, check in the QQ app whether the account is restricted, and log in again":
    "如果反复出现，请在 QQ 里看看账号是否受限，并重新登录",
  "Self echo is off, so a send that times out can never be confirmed":
    "没有开启自身消息上报，发送一旦超时就无法确认是否送达",
  "Turn on the setting of your OneBot implementation that reports the account's own messages":
    "请在 OneBot 客户端里打开上报自身消息的设置",
  "In NapCat's network settings, edit this connection and turn on 上报自身消息 (reportSelfMessage)":
    "请在 NapCat 的网络配置里编辑这个连接，打开“上报自身消息”（reportSelfMessage）",
  "In LLOneBot's OneBot 11 settings, turn on reportSelfMessage for this connection":
    "请在 LLOneBot 的 OneBot 11 设置里，为这个连接打开 reportSelfMessage",
  "Set Message.IgnoreSelf to false in Lagrange's appsettings.json, and restart it":
    "请在 Lagrange 的 appsettings.json 里把 Message.IgnoreSelf 设为 false，然后重启它",
  "Set report-self-message to true in go-cqhttp's config.yml, and restart it":
    "请在 go-cqhttp 的 config.yml 里把 report-self-message 设为 true，然后重启它",

  "QQ is not connected": "QQ 没有连上",
  "the account is offline": "账号不在线",
  "the account may not speak there": "账号不能在那里发言",
  "the account is muted there": "账号在那里被禁言了",
  "the account is not in the group": "账号不在这个群里",
  "QQ does not know the recipient": "QQ 找不到接收方",
  "the message could not be built": "消息无法生成",
  "the group does not allow temporary chats": "这个群不允许临时会话",
  "the recipient must be added as a friend first": "要先加对方为好友",
  "QQ refused the message": "QQ 拒绝了这条消息",
  "the token was rejected": "token 不被接受",
  "the action is not supported": "客户端不支持这个操作",
  "the connection closed before the send": "还没发出，连接就断了",
  "the connection closed before the answer": "还没收到答复，连接就断了",
  "no answer came in time": "等答复超时了",
  "the answer could not be read": "答复无法解析",
  "QQ did not confirm it in time": "QQ 没有及时确认",
  "no answer from QQ": "QQ 没有答复",
  "QQ does not know that request": "QQ 找不到这个请求",
  "QQ answered with code {code}": "QQ 返回了错误码 {code}",
};
