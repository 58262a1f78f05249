import { type ComponentChildren, Fragment, type JSX } from "preact";
import { type Result, useRead } from "../../api.js";
import { t } from "../../language.js";
import { Fault } from "../../parts/fixes.js";
import { Badge, Loaded, Notice, type Tone } from "../../parts/layout.js";
import { REMEDY } from "../../parts/remedies.js";
import { Time } from "../../parts/time.js";
import { Why } from "../../parts/whys.js";
import { linkTo } from "../../place.js";
import { CallItem, JsonFold } from "./calls.js";
import { BubbleLine, Words } from "./lines.js";
import { plansOf } from "./plans.js";
import { ADDRESSED, causeOf, verdictOf } from "./words.js";

type Turn = Result<"conversations/turn">;

const KINDS: Record<Turn["kind"], string> = {
  visitor: t("访客权限", "a visitor's authority"),
  owner: t("主人权限", "an owner's authority"),
  self: t("独处", "alone"),
};

const TOOL_STATES: Record<Turn["tools"][number]["state"], [string, Tone]> = {
  asked: [t("等待运行", "Asked for"), "plain"],
  started: [t("运行中", "Running"), "warn"],
  ran: [t("已运行", "Ran"), "good"],
  refused: [t("被拒绝", "Refused"), "bad"],
  unknown: [t("结果未知", "Outcome unknown"), "warn"],
};

/** `back` is the conversation that it was opened from. */
export function Explanation({ id, back }: { id: number; back?: string }): JSX.Element {
  const reading = useRead("conversations/turn", { id });
  const conversation = back ?? reading.data?.conversation;
  return (
    <section class="talk-pane talk-turn">
      <header>
        <h2 class="grow">{t(`回合 ${id}：为什么`, `Turn ${id}: why`)}</h2>
        <a href={linkTo("conversations", conversation ? { id: conversation } : {})}>{t("关闭", "Close")}</a>
      </header>
      <div class="talk-body">
        <Loaded from={reading}>
          {(turn) => (
            <>
              <Outcome turn={turn} />
              <Opening turn={turn} />
              <Memories turn={turn} />
              {turn.tools.length > 0 && <Tools turn={turn} />}
              {turn.calls.length > 0 && (
                <Part title={t("模型调用", "Model calls")}>
                  <ol class="list">
                    {turn.calls.map((call) => (
                      <CallItem key={call.id} call={call} />
                    ))}
                  </ol>
                </Part>
              )}
            </>
          )}
        </Loaded>
      </div>
    </section>
  );
}

export function Part({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="talk-part">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function Outcome({ turn }: { turn: Turn }): JSX.Element {
  const { id, kind, state, startedAt, conversation, problem, bubbles, decision, calls } = turn;
  const isPaused = calls.at(-1)?.outcome === "locked_out";
  const [verdict, tone] = verdictOf(turn);
  const plans = plansOf(turn);
  return (
    <Part title={t("它的决定", "What it decided")}>
      <div class="row">
        <Badge tone={tone}>{verdict}</Badge>
        <small>
          <Time at={startedAt} /> · {KINDS[kind]}
        </small>
      </div>
      {problem && (
        <Notice tone={state === "failed" ? "bad" : "warn"}>
          {state === "failed" || state === "waiting" ? (
            <Fault
              of={turn}
              about={{ conversation, turn: id }}
              first={state === "failed" ? [REMEDY.retry] : isPaused ? [REMEDY.resume] : []}
            />
          ) : (
            (state === "closed" ? "" : t("之前有一次调用失败：", "An earlier call failed: ")) + problem
          )}
        </Notice>
      )}
      {kind !== "self" && decision?.replyPlan.action === "listen" && (
        <small>
          <Why cause="listened" conversation={conversation} />
        </small>
      )}
      {bubbles.length > 0 && (
        <ol class="talk-lines">
          {bubbles.map((bubble) => (
            <li key={bubble.id}>
              <BubbleLine bubble={bubble} />
            </li>
          ))}
        </ol>
      )}
      {plans.length > 0 && (
        <dl class="facts">
          {plans.map(([label, text]) => (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd class="said">{text}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      {decision && <JsonFold label={t("决定的 JSON", "The decision as JSON")} value={decision} />}
    </Part>
  );
}

function Opening({ turn: { cues: triggers, pending, earlier } }: { turn: Turn }): JSX.Element {
  return (
    <Part title={t("起因", "What opened it")}>
      {triggers.map((trigger) => (
        <p key={trigger.kind}>
          {causeOf(trigger)}
          {trigger.kind === "check" && trigger.note && <bdi class="muted"> · {trigger.note}</bdi>}
        </p>
      ))}
      {pending.map((message) => (
        <div key={message.id} class="talk-line">
          <small>
            <bdi>{message.name || message.speaker}</bdi> · {message.addressed && ADDRESSED[message.addressed]}
          </small>
          <Words message={message} />
        </div>
      ))}
      {earlier > 0 && (
        <small>
          {t(`它还看到了 ${earlier} 条之前的消息。`, `Earlier messages that it was also shown: ${earlier}.`)}
        </small>
      )}
    </Part>
  );
}

function Memories({ turn: { records } }: { turn: Turn }): JSX.Element {
  return (
    <Part title={t("给它看的记忆", "Memories shown")}>
      {records.length === 0 && <small>{t("没有。", "None.")}</small>}
      {records.map(({ id, title, text, state }) =>
        text === undefined ? (
          <small key={id}>
            r{id} · {t("已遗忘", "forgotten since")}
          </small>
        ) : (
          <p key={id} class="talk-record">
            <a href={linkTo("memory", { record: id })}>r{id}</a> <bdi>{title ? `${title}: ${text}` : text}</bdi>{" "}
            {state !== "active" && <Badge>{t("已不成立", "No longer held")}</Badge>}
          </p>
        ),
      )}
    </Part>
  );
}

function Tools({ turn: { tools } }: { turn: Turn }): JSX.Element {
  return (
    <Part title={t("工具", "Tools")}>
      {tools.map(({ id, name, state, arguments: given, result }) => (
        <Fragment key={id}>
          <div class="row between">
            <code>{name}</code>
            <Badge tone={TOOL_STATES[state][1]}>{TOOL_STATES[state][0]}</Badge>
          </div>
          {result && <pre>{`${given}\n→ ${result}`}</pre>}
        </Fragment>
      ))}
      {tools.every(({ result }) => !result) && (
        <small>
          {t(
            "一轮结束后，参数和结果只留在下一次调用的提示词里。",
            "Once a turn has ended, arguments and results remain only in the prompt of its next call.",
          )}
        </small>
      )}
    </Part>
  );
}
