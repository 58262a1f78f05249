import { BILIBILI } from "./bilibili.js";
import { BILIBILI_LIVE } from "./bilibili-live.js";
import { CONNECTORS } from "./connectors.js";
import { CORE } from "./core.js";
import { MODEL } from "./model.js";
import { ONEBOT } from "./onebot.js";
import { OUTBOX } from "./outbox.js";
import { QQ_OFFICIAL } from "./qq-official.js";
import { REDIS } from "./redis.js";
import { REFUSALS } from "./refusals.js";
import { SPEECH } from "./speech.js";
import { type Catalogue, translator } from "./translate.js";
import { VALUES } from "./values.js";

export const CATALOGUES: Catalogue[] = [
  MODEL,
  ONEBOT,
  QQ_OFFICIAL,
  BILIBILI,
  BILIBILI_LIVE,
  CONNECTORS,
  OUTBOX,
  SPEECH,
  CORE,
  REDIS,
  REFUSALS,
  VALUES,
];

export const toChinese: (english: string) => string = translator(Object.assign({}, ...CATALOGUES));
