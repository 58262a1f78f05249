/**
 * What a member of the group would make of a line. Model-labelled, and left out where anything would be natural.
 * - `join`: they would look, and say or do something.
 * - `look`: they would look, and might keep quiet.
 * - `answer`: as `look`, but it answers the persona, so it counts only if the persona has just spoken.
 * - `others`: it is meant for someone else.
 */
export type Label = "join" | "look" | "answer" | "others";

/**
 * `line` is `speaker: text`. The text may begin with `@乙 ` to mention, where `我` is the persona, or with `>乙 ` to quote
 * their last line. `[joined]`, `[poke]` and `[sticker]` stand for themselves, and `{name}` is the persona's name.
 */
export type TimedLine = readonly [secondsAfterLast: number, line: string, label?: Label];

export interface Evening {
  name: string;
  lines: readonly TimedLine[];
}

/** Nothing in them depends on who the persona is, or on what it says. */
export const EVENINGS: readonly Evening[] = [
  {
    name: "evening/busy",
    lines: [
      [0, "甲: 终于下班了"],
      [14, "乙: @甲 我充电器是不是落你车上了", "others"],
      [20, "甲: >乙 白色那个？在副驾", "others"],
      [9, "乙: 对对 明天帮我带一下", "others"],
      [6, "甲: 行", "others"],
      [50, "丙: 楼下超市几点关门来着？", "others"],
      [12, "丁: 十点", "others"],
      [7, "丙: 那来得及 谢了", "others"],
      [95, "乙: 点了个黄焖鸡 骑手在原地转了十分钟"],
      [11, "丁: 他在给你焖"],
      [6, "甲: 哈哈哈哈哈哈"],
      [5, "丙: [sticker]"],
      [25, "乙: @我 你说我是接着等还是泡面", "join"],
      [40, "丁: 你还真给他出主意啊", "answer"],
      [35, "乙: @丁 你上回不也等了一个钟头", "others"],
      [12, "丁: >乙 别提了 送来都凉了", "others"],
      [150, "丙: 跟大家说个事"],
      [8, "丙: 我转正了"],
      [7, "甲: 老板大气 请客请客"],
      [5, "丁: 老板大气 请客请客"],
      [6, "乙: 老板大气 请客请客", "join"],
      [22, "丙: 一人一根烤肠 不能再多了"],
      [13, "甲: 抠死你算了", "others"],
      [130, "甲: @丁 周末那个球场你订了没", "others"],
      [25, "丁: 订了 下午三点到五点", "others"],
      [10, "甲: 多少钱 我转你", "others"],
      [14, "丁: 一人三十五", "others"],
      [18, "甲: 转了", "others"],
      [5, "丁: [sticker]", "others"],
      [170, "戊: [joined]", "join"],
      [35, "丙: 这我同事 刚搬来这边"],
      [12, "戊: 大家好 以后多关照"],
      [9, "甲: 欢迎欢迎"],
      [16, "乙: @戊 住哪片啊", "others"],
      [21, "戊: >乙 地铁口后面那个小区", "others"],
      [10, "乙: 那离我很近", "others"],
      [200, "戊: 有没有人知道白衣服溅了油怎么洗啊", "join"],
      [18, "丁: @甲 拍子记得多带一把", "others"],
      [15, "甲: >丁 知道了", "others"],
      [80, "戊: 我先拿水泡上了"],
      [140, "乙: 黄焖鸡到了 没给筷子"],
      [9, "丁: 今晚就不该吃这顿"],
      [12, "甲: 我洗澡去了"],
      [8, "丙: 去吧", "others"],
    ],
  },
  {
    name: "evening/quiet",
    lines: [
      [0, "乙: @丙 快递帮你放门卫了", "others"],
      [45, "丙: >乙 好 我一会儿去拿", "others"],
      [20, "乙: 挺沉的 你推个车", "others"],
      [15, "丙: 猫砂 二十斤", "others"],
      [2400, "丁: 加班到现在 整层楼就剩我一个了", "join"],
      [100, "甲: @丁 还没走啊", "others"],
      [18, "丁: >甲 等一个文件 传完就走", "others"],
      [12, "甲: 打车记得要发票", "others"],
      [9, "丁: 嗯", "others"],
      [420, "丙: [poke]", "look"],
      [50, "丙: 手滑了"],
      [300, "乙: 明天要下雨吗？", "others"],
      [15, "甲: 预报说下午有", "others"],
      [10, "乙: 那我不洗车了", "others"],
      [260, "甲: 刚才下楼扔垃圾"],
      [7, "甲: 把钥匙扔了 垃圾拎回来了"],
      [12, "乙: 人才"],
      [6, "丙: 然后呢"],
      [14, "甲: 翻了五分钟垃圾桶 保安还过来给我打手电"],
      [8, "丙: 哈哈哈哈哈哈哈"],
      [20, "甲: {name}你干过这种事没", "join"],
      [40, "乙: 真的假的", "answer"],
      [35, "丙: @乙 你还笑人家 你上次戴着眼镜找眼镜", "others"],
      [11, "乙: >丙 那是两年前", "others"],
      [8, "丙: 上个月", "others"],
      [600, "丁: 到家了 累得不想动 又睡不着"],
      [25, "丁: 有什么不用动脑子的东西可以看吗", "join"],
      [110, "丁: 算了 我先去煮个面"],
      [380, "乙: @甲 上次借你那本书看完没", "others"],
      [30, "甲: 还差一点 你急着要吗", "others"],
      [12, "乙: 不急 我妹想看", "others"],
      [10, "甲: 那下周给你", "others"],
      [6, "乙: [sticker]", "others"],
      [500, "丙: 怎么假期还有这么久"],
      [10, "甲: 不想上班"],
      [6, "乙: 不想上班"],
      [9, "丁: 不想上班", "look"],
      [7, "丙: 不想上班"],
      [60, "甲: 睡了睡了"],
      [12, "乙: 晚安", "others"],
    ],
  },
];
