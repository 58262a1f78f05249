import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result, urlOf, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Advice } from "../../parts/advice.js";
import { Card, Loaded, Notice } from "../../parts/layout.js";
import { Paged } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { Tick } from "../memory/finding.js";
import { PlaceLink } from "../memory/record-list.js";

type Claim = Result<"model/claim">;

const LEVELS = [
  [
    "root",
    t("总述", "Root"),
    t(
      "还没有总述。它需要来自两天的、角色自己的或已公开的记忆。",
      "There is none. It needs the persona's own or promoted records from two days.",
    ),
  ],
  [
    "volumes",
    t("主题", "Volumes"),
    t(
      "还没有主题。一个对话里的几条规律有共同之处，才成为主题。",
      "There are none. A volume is what the faces of one conversation share.",
    ),
  ],
  [
    "faces",
    t("规律", "Faces"),
    t(
      "还没有规律。一件事在不同的两天都出现过，才算规律。",
      "There are none. A face is what recurs on two separate days.",
    ),
  ],
] as const;

export function PersonaModel(): JSX.Element {
  return (
    <>
      <Card>
        <p class="muted">
          {t(
            "从记忆里归纳出的规律，供你阅读和导出，不会进入任何对话。点一条可以看它的依据。",
            "The patterns in what it remembers, for you to read and export. None of it reaches a chat. Open one to see its evidence.",
          )}
        </p>
        <Loaded from={useRead("model/state", {})}>{(state) => <Build {...state} />}</Loaded>
      </Card>
      {LEVELS.map(([level, title, empty]) => (
        <Card key={level} title={title}>
          <Paged name="model/patterns" input={{ level }} empty={empty}>
            {(claims) => <Claims claims={claims} />}
          </Paged>
        </Card>
      ))}
      <Download />
    </>
  );
}

function Build({ builtAt, hasGaps, unfinished }: Result<"model/state">): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <p>
        {builtAt === null ? (
          t("还没有构建过。", "It has never been built.")
        ) : (
          <>
            {t("上次构建：", "Last built: ")}
            <Time at={builtAt} />
          </>
        )}
      </p>
      {hasGaps && (
        <Notice tone="warn">
          {t(
            "有些批次没有得到可用的回答。再构建一次，会重试其中没被内容审核拒绝的。",
            "Some batches got no usable answer. Another build retries those that moderation did not refuse.",
          )}
        </Notice>
      )}
      {unfinished?.problem && (
        <Notice tone="warn">
          <Advice
            text={t(
              `构建停下了。${unfinished.problem}再构建会从这里继续。`,
              `The build has stopped. ${unfinished.problem} The next goes on from there.`,
            )}
          />
        </Notice>
      )}
      {unfinished && !unfinished.problem ? (
        <div class="row">
          <span aria-busy="true">{t("正在构建…", "Building…")}</span>
          <ActionButton run={() => act("model/stop", {})}>{t("中止", "Stop")}</ActionButton>
        </div>
      ) : isAsking ? (
        <Estimate onClose={() => setAsking(false)} />
      ) : (
        <div class="row">
          <button type="button" onClick={() => setAsking(true)}>
            {t("估算构建的费用", "See what a build costs")}
          </button>
        </div>
      )}
    </>
  );
}

function Estimate({ onClose }: { onClose(): void }): JSX.Element {
  return (
    <Loaded from={useRead("model/estimate", {}, false)}>
      {({ calls, cost }) => (
        <>
          <Notice>
            {calls > 0
              ? t(`这次构建${cost}。`, `The build needs ${cost}.`)
              : t("没有新内容需要调用模型。", "Nothing new needs a call.")}
          </Notice>
          <div class="row">
            <ActionButton kind="primary" run={() => act("model/build", { calls }).then(onClose)}>
              {t("开始构建", "Build")}
            </ActionButton>
            <button type="button" onClick={onClose}>
              {t("取消", "Cancel")}
            </button>
          </div>
        </>
      )}
    </Loaded>
  );
}

/** A record's own page has its source messages. */
function linkToEvidence(id: string): string {
  return /^r\d/.test(id) ? linkTo("memory", { record: id.slice(1) }) : linkTo("persona", { tab: "model", claim: id });
}

function Origin({ id, conversation, place, days }: Claim): JSX.Element {
  return (
    <small>
      {id} · <PlaceLink conversation={conversation} place={place} />
      {days.length > 0 && t(` · 有 ${days.length} 天的依据`, ` · supported on ${days.length} days`)}
    </small>
  );
}

function Claims({ claims }: { claims: Claim[] }): JSX.Element {
  return (
    <ul class="list">
      {claims.map((claim) => (
        <li key={claim.id}>
          <a class="said" href={linkToEvidence(claim.id)}>
            {claim.content}
          </a>
          <Origin {...claim} />
        </li>
      ))}
    </ul>
  );
}

export function Evidence({ claim: ref }: { claim: string }): JSX.Element {
  return (
    <Loaded from={useRead("model/claim", { ref }, false)}>
      {(claim) => (
        <>
          <Card>
            <p class="said">{claim.content}</p>
            <Origin {...claim} />
          </Card>
          <Card title={t("依据", "Evidence")}>
            <Paged name="model/evidence" input={{ ref }} empty={t("它的依据已经不在了。", "Its evidence is gone.")}>
              {(claims) => <Claims claims={claims} />}
            </Paged>
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Download(): JSX.Element {
  const [raw, setRaw] = useState(false);
  return (
    <Card title={t("下载", "Download")}>
      <small>
        {t(
          "号码、密钥和账号会被隐去，但名字和私聊里说过的话都还在。分享之前请先读一遍。",
          "Numbers, keys and accounts are redacted, but names and what was said in private remain. Read a file before you share it.",
        )}
      </small>
      <Tick label={t("不脱敏", "Do not redact")} isOn={raw} onChange={setRaw} />
      <div class="row between">
        <a download href={urlOf("model/download", { as: "page", raw })}>
          {t("供阅读的文档（.md）", "A page to read (.md)")}
        </a>
        <a download href={urlOf("model/download", { as: "json", raw })}>
          {t("完整快照（.json）", "The whole snapshot (.json)")}
        </a>
      </div>
    </Card>
  );
}
