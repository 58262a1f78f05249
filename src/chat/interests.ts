import { Recent } from "../base/recent.js";
import { characterIn, type Moment, type Place } from "./character.js";

/** What follows a verb of liking, keeping or studying, to the end of its clause. A denial does not count. */
const LIKED =
  /(?<![不没别可恋大同中小化文科])(?:喜欢|热爱|爱好是?|兴趣是?|沉迷于?|痴迷于?|擅长|专业是|养活?过|爱(?=[养看玩吃喝听打逛读写画做])|学(?![生校院期习会姐长妹弟霸]))[:：]?([^，。；！？,.;!?\n]{2,60})|(?<!not |n't |never )\b(?:likes|loves|enjoys|studies|hobbies(?: are|:)|fond of|passionate about) ([^.;!?\n]{3,80})/giu;
const AND = /[、和与及,]|还有| and /;
/** The verb or the description before the thing itself, as in 逛菜市场 or 半夜的泡面. */
const LEAD = /^(?:.*的(?=..)|很多|各种|[看玩吃喝听打逛读](?=..))/u;
const OF_A_PERSON = /的(?:\p{L}{0,3}[人生孩者员]|少[女年])$/u;
const FILLER =
  /^(?:the|and|her|his|their|its|with|for|about|old|new|people|things|东西|别人|自己|大家|朋友|时候|一个|事情|聊天|说话)$/i;
const MOST = 40;

const WORDS = new Intl.Segmenter("zh", { granularity: "word" });

/** The subjects that a character's text says it cares for. It is a guess, which `persona.interests` adds to. */
export function interestsIn(text: string): string[] {
  const phrases = [...text.matchAll(LIKED)].flatMap(([, zh, en]) => (zh ?? en ?? "").split(AND));
  const words = phrases.flatMap((phrase) => {
    const thing = phrase.trim().replace(OF_A_PERSON, "").replace(LEAD, "");
    const parts = [...WORDS.segment(thing)].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));
    // A name such as 原神 is in no dictionary, and falls apart.
    return [...(thing.length <= 4 ? [thing] : []), ...parts.filter((word) => Buffer.byteLength(word) > 3).slice(-1)];
  });
  return [...new Set(words)].filter((word) => word.length > 1 && !FILLER.test(word)).slice(0, MOST);
}

const known = new Recent<string[]>(100);

/** `persona.interests` are those of the character that holds everywhere. */
export function interestsAt(moment: Moment, place: Place): string[] {
  const { id, instructions, background } = characterIn(moment, place);
  const text = [instructions, ...(background?.passages.map((it) => it.text) ?? [])].join("\n");
  const found = known.get(text) ?? interestsIn(text);
  known.set(text, found);
  return id === characterIn(moment, null).id ? [...moment.settings.persona.interests, ...found] : found;
}
