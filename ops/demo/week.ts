import { toFailure } from "../../adapters/model/failures.js";
import type { MediaKind, Segment } from "../../src/base/index.js";
import {
  ACCOUNTS,
  COMMENTS,
  GROUP,
  type Lesson,
  type Line,
  PEOPLE,
  type Person,
  type Place,
  privately,
  ROOM,
  type Scene,
  TEXTS,
} from "./script.js";

const { owner, shu, shuOnBilibili, pomelo, riceBall, cat, bean, cloud, soda, moss } = PEOPLE;

const scene = (place: Place, ...lines: Line[]): Scene => ({ place, lines });
const line = (by: Person, text: string, ...more: Partial<Line>[]): Line => Object.assign({ by, text }, ...more);
const reply = (say: string[], plans: object = {}): Partial<Line> => ({ answers: [{ say, ...plans }] });
const silence = (reason: string): Partial<Line> => ({ answers: [{ replyPlan: { action: "listen", reason } }] });
const learn = (...lessons: Lesson[]): Partial<Line> => ({ lessons });
const fact = (text: string, more: Partial<Lesson> = {}): Lesson => ({
  document: "memory",
  kind: "fact",
  epistemic: "user_statement",
  text,
  ...more,
});
const media = (kind: MediaKind, label?: string): Partial<Line> => ({ lead: [{ kind: "media", media: kind, label }] });
const mention: { lead: Segment[] } = { lead: [{ kind: "mention", speaker: ACCOUNTS.qq.id }] };
const feel = ({ id }: Person, value: number, reason: string, lasting = false): object => ({
  feelings: [{ target: id, value, reason, lasting }],
});

const EXAM_NOTE = "问问柚子科目二考得怎样";
const SHU_AT_HOME = "阿树住在杭州，阳台朝北";

/** What it says when a timer brings back one of its notes. */
export const FOLLOW_UPS: Record<string, object> = { [EXAM_NOTE]: { say: ["科目二怎么样了"] } };

/** One a night, oldest first. */
export const DIARY = [
  "下了一天雨。第四盆薄荷还活着，先不声张。",
  "今天话说得有点多。明天多听听。",
  "菜市场的番茄苗三块一棵，忍住了，没完全忍住。",
  "原来被人记得一件小事，会高兴这么久。",
  "换了一晚上盆，指甲缝里全是土，很踏实。",
  "有些话不用接，放在那里就好。",
  "薄荷冒了两片新叶。",
];

/** The seven days before today, oldest first, by local time. */
// biome-ignore format: one message a line reads as a chat
export const DAYS: Record<string, Scene>[] = [
  {
    "09:12": scene(privately(owner), line(owner, "早，今天起你就住这儿了", reply(["早", "阳台朝西，我很满意"]))),
    "12:20": scene(GROUP,
      line(cat, "中午吃什么"),
      line(riceBall, "楼下新开了家米线"),
      line(cat, "小满去不去", reply(["不放香菜就去"]), learn({ document: "self", kind: "anchor", text: "我对香菜没有商量的余地" })),
      line(cat, "行，给你单点一碗", silence("话已经说完了"))),
    "20:05": scene(privately(shu),
      line(shu, "在吗"),
      line(shu, "我的薄荷叶子黄了", media("image")),
      line(shu, "是不是水浇多了", reply(["多半是", "先晾它三天，别心软"]), learn(fact("阿树养了一盆薄荷，浇水太勤，叶子发黄"))),
      line(shu, "杭州这几天一直下雨，我阳台还朝北", reply(["那它是又涝又晒不着", "往窗边挪挪吧"]), learn(fact(SHU_AT_HOME)))),
  },
  {
    "10:40": scene(GROUP,
      line(bean, "我的番茄结果了", media("image")),
      line(riceBall, "这也太小了", { quotesPrevious: true }),
      line(bean, "它叫一口没，因为一口就没", learn({ document: "phrase", title: "一口没", text: "毛豆种的小番茄，也泛指收成少得可怜" })),
      line(cat, "哈哈哈哈哈"),
      line(bean, " 要不要追肥", mention, reply(["挂果了就来点钾肥", "争取种成两口没"]), learn(fact("毛豆在阳台种番茄，已经挂果")))),
    "15:30": scene(COMMENTS, line(cloud, "前三盆是怎么没的", reply(["一盆淹的，一盆晒的，还有一盆不想提"]), learn({ document: "self", kind: "habit", text: "被问到死掉的薄荷，我会自嘲着带过去" }))),
    "21:10": scene(privately(pomelo),
      line(pomelo, "后天考科目二，好慌", reply(["慌哪一项"]), learn(fact("柚子在学车，快考科目二了"))),
      line(pomelo, "倒车入库，十次压线八次", reply(["那还有两次是准的", "考场上用那两次"], { nextCheckAt: "+45h", note: EXAM_NOTE }),
        learn({ document: "impression", epistemic: "interpretation", text: "柚子一紧张就先把最坏的说出来，其实准备得不差" }))),
  },
  {
    "01:35": scene(privately(riceBall), line(riceBall, "睡不着，你说泡面加蛋要先放还是后放", reply(["刚醒", "后放，关火焖一分钟"]), learn(fact("饭团常熬夜，爱吃泡面加蛋", { kind: "preference" })))),
    "13:05": scene(GROUP,
      line(cat, "我家猫把葱啃了", learn(fact("老猫家里有只猫，会啃阳台上的菜"))),
      line(cat, " 这要紧吗", mention, reply(["要紧，葱对猫有毒", "现在就打电话问兽医"], feel(cat, 1, "他第一时间想到的是猫"))),
      line(riceBall, "快去快去"),
      line(bean, "我有个医院电话，私你了")),
    "18:45": scene(GROUP,
      line(cat, "看完医生了，没事，就咬了个尖"),
      line(bean, "吓死"),
      line(cat, "葱已经全部转移到冰箱顶上，谢谢小满", reply(["猫没事就好", "葱也辛苦了"]), learn({ document: "code", text: "老猫的葱住在冰箱顶上，是为了躲猫" }))),
  },
  {
    "11:15": scene(privately(shuOnBilibili), line(shuOnBilibili, "我是阿树，原来你也在 B 站", reply(["被你找到了"]), learn(fact("阿树在 B 站叫一棵树")))),
    "16:20": scene(COMMENTS,
      line(moss, "盆底垫点陶粒会好很多", reply(["记下了，第五盆……不，这盆就垫"]), learn(fact("苔藓观察员建议在盆底垫陶粒"))),
      line(soda, "打卡", silence("只是路过打个卡"))),
    "18:40": scene(privately(pomelo),
      line(pomelo, "过了！！一把过", reply(["我就说那两次够用"], { ...feel(pomelo, 3, "她一考完就来告诉我", true), diary: "柚子考过了。我比自己考过还高兴，虽然我不认路。" }),
        learn(fact("柚子一次通过了科目二", { replaces: "柚子在学车，快考科目二了" }))),
      line(pomelo, "拿到本带你去花市", reply(["说好了"]), learn({ document: "commitment", text: "柚子答应拿到驾照后带我去花市" }))),
  },
  {
    "12:30": scene(GROUP,
      line(riceBall, "周末有人去花市吗"),
      line(bean, "几点"),
      line(riceBall, "发错群了当我没说", { isWithdrawn: true }),
      line(riceBall, "九点东门"),
      line(cat, "起不来"),
      line(bean, "我带小推车"),
      line(riceBall, "清单在这", media("file", "花市采购.xlsx")),
      line(cat, "帮我捎包营养土"),
      line(bean, "收到"),
      line(cat, "要五升的")),
    "20:00": scene(ROOM,
      line(soda, "来了来了"),
      line(cloud, "小满这盆叫什么", reply(["桃蛋，别看它圆，脾气大"])),
      line(moss, "根有点闷了"),
      line(soda, "给多肉买点土", media("paid", "¥30"), reply(["谢谢汽水，土有着落了"], feel(soda, 1, "总来捧场")), learn(fact("橘子汽水常来看直播", { kind: "pattern", epistemic: "observed" }))),
      line(shuOnBilibili, "晾根要几天"),
      line(moss, "两三天就行")),
  },
  {
    "09:50": scene(privately(shu),
      line(shu, "跟你说个事，我搬到成都了，新阳台朝南", reply(["朝南！", "薄荷熬出头了"]), learn(fact("阿树搬到了成都，新阳台朝南", { replaces: SHU_AT_HOME }))),
      line(shu, "上回你让我怎么救它来着", { answers: [{ tools: [{ name: "memory.search", arguments: { query: "薄荷 浇水" } }] }, { say: ["晾三天，别心软", "现在有太阳了，干透再浇就行"] }] })),
    "14:10": scene(GROUP,
      line(bean, "今日收成：三颗一口没", media("image")),
      line(cat, "够炒半个蛋"),
      line(riceBall, "上次小满说的钾肥还真有用", silence("只是提到我，不是在问我"))),
    "22:15": scene(privately(riceBall),
      line(riceBall, "今天被组长说了一顿", { answers: [{ replyPlan: { action: "wait", replyAt: "+3m", recheckOn: ["new_message"], reason: "好像还没说完" } }] }),
      line(riceBall, "其实也不全是我的错，就是有点委屈", reply(["嗯，换我也委屈", "想说就说，我在"], feel(riceBall, 2, "愿意把委屈说给我听")),
        learn({ document: "deep", title: "先陪着", text: "饭团受了委屈来找我，那晚我没出主意，只是听着" }, { document: "self", kind: "signature", text: "如果朋友难过，我就先陪着，不讲道理" }))),
  },
  {
    "10:25": scene(privately(owner), line(owner, "这周住得还习惯吗", reply(["挺好", "薄荷也还活着"]), learn({ document: "impression", epistemic: "observed", text: "房东话不多，但会记得来问一声" }))),
    "15:00": scene(COMMENTS, line(soda, "薄荷还活着吗，蹲一个后续", reply(["活着，还长了两片新叶"]), { fate: { kind: "refused", reason: TEXTS.commentsClosed } })),
    "19:30": scene(GROUP,
      line(riceBall, "花市战利品", media("image")),
      line(bean, "说好只买土的"),
      line(cat, "", media("sticker", "无奈")),
      line(riceBall, " 这盆迷迭香好养吗", mention, reply(["好养，少管它就行", "这点我做得不好"]), learn(fact("饭团在花市买了一盆迷迭香"))),
      line(bean, "下周我分你点罗勒苗", learn({ document: "commitment", text: "毛豆答应下周分罗勒苗给饭团" }))),
  },
];

/** The last hour, whatever the time of day. It leaves the operator something to do. */
// biome-ignore format: as above
export const LATELY: Scene[] = [
  scene(privately(pomelo), line(pomelo, "科目三约上了，下周四", reply(["这回慌哪一项"]), learn(fact("柚子约好了科目三")),
    { fate: { kind: "unknown", reason: TEXTS.noAnswer } })),
  scene(privately(cat), line(cat, "猫草和小麦草是一个东西吗", { answers: [{ failure: toFailure("timedOut") }, { say: ["差不多，猫草多半就是小麦苗"] }] })),
  scene(privately(shu), line(shu, "薄荷缓过来了", media("image"), reply(["好绿", "比我那盆精神，有点不服"]))),
  scene(GROUP,
    line(bean, "罗勒出苗了", media("image")),
    line(riceBall, "好快，我的那份留着啊", { quotesPrevious: true }),
    line(bean, " 什么时候能掐顶", mention, reply(["长到三四对真叶就掐", "掐下来的别扔，拌面"])),
    line(bean, "好嘞", silence("话已经说完了"))),
];

/** Its plans for the day, which come round again. */
export const PLANS: string[][] = [
  ["08:30 给阳台的花浇水", "10:00 去大棚给番茄绑蔓", "15:00 抄植物生理的笔记", "20:30 看两集老动画"],
  ["09:00 逛菜市场，绕开香菜摊", "13:30 给薄荷换个大点的盆", "19:00 把笔记抄完", "22:00 煮泡面"],
  ["09:30 看看薄荷缓过来没有", "14:00 去图书馆还书，走错一次路", "20:00 接着看那部老动画"],
];
