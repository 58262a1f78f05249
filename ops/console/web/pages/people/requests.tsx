import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Badge, Card, type Tone } from "../../parts/layout.js";
import { SpeakerLink } from "../../parts/names.js";
import { Paged, type RowOf } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { Tick } from "../memory/finding.js";

type Request = RowOf<"requests/list">;

const IN_THE_APP = t("请到平台自己的应用里查看并处理。", "Look at it in the platform's own app.");

function fateOf({ state, approve, kind }: Request): [tone: Tone, label: string, meaning?: string] {
  const answer = approve ? t("已同意", "Approved") : t("已拒绝", "Declined");
  switch (state) {
    case "waiting":
      return approve === null
        ? ["warn", t("待处理", "Waiting")]
        : ["plain", answer, t("账号在线时就会发出。", "The answer goes out once the account is online.")];
    case "submitted":
      return ["plain", answer, t("已发出，正在等平台确认。", "Sent, and not yet confirmed by the platform.")];
    case "confirmed":
      return ["good", kind === "friend" ? t("已成为好友", "Now a friend") : t("已入群", "Joined")];
    case "declined":
      return ["plain", t("已拒绝", "Declined")];
    case "failed":
      return ["bad", t("失败", "Failed"), IN_THE_APP];
    case "unknown":
      return [
        "warn",
        t("结果未知", "Unknown"),
        `${t("答复不会再发一次。", "The answer is not sent again.")} ${IN_THE_APP}`,
      ];
  }
}

export function Requests(): JSX.Element {
  const [isOnlyWaiting, setOnlyWaiting] = useState(false);
  const empty = isOnlyWaiting
    ? t("没有待处理的申请。", "None is waiting.")
    : t(
        "还没有收到申请。有人加好友或邀请入群时，会出现在这里。",
        "None has come. Friend requests and group invitations appear here.",
      );
  return (
    <Card
      title={t("好友申请与入群邀请", "Friend requests and group invitations")}
      aside={<Tick label={t("只看待处理", "Only those waiting")} isOn={isOnlyWaiting} onChange={setOnlyWaiting} />}
    >
      <Paged name="requests/list" input={{ state: isOnlyWaiting ? "waiting" : undefined }} empty={empty}>
        {(requests) => (
          <ul class="list">
            {requests.map((request) => (
              <RequestItem key={request.id} request={request} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function RequestItem({ request }: { request: Request }): JSX.Element {
  const { connector, kind, peer, speaker, name, comment, state, approve, remark, why, at } = request;
  const [tone, label, meaning] = fateOf(request);
  return (
    <li>
      <div class="row">
        <Badge tone={tone}>{label}</Badge>
        <span class="grow">
          <SpeakerLink id={speaker} name={name} />{" "}
          {kind === "friend"
            ? t("申请加好友", "asks to be a friend")
            : t(`邀请加入群 ${peer}`, `invites it to group ${peer}`)}
        </span>
      </div>
      {comment && <p class="said memory-quote">{comment}</p>}
      <small>
        <Time at={at} /> · {connector}
        {name && ` · ${speaker}`}
        {remark && ` · ${t("备注：", "Remark: ")}${remark}`}
        {meaning && ` · ${meaning}`}
        {why && ` (${why})`}
      </small>
      {state === "waiting" && approve === null && <Answer request={request} />}
    </li>
  );
}

function Answer({ request: { id, kind } }: { request: Request }): JSX.Element {
  const [remark, setRemark] = useState("");
  const hint = t("备注名（可不填）", "Remark (optional)");
  return (
    <div class="row">
      {kind === "friend" && (
        <input
          class="people-remark"
          maxLength={32}
          placeholder={hint}
          aria-label={hint}
          onInput={(event) => setRemark(event.currentTarget.value)}
        />
      )}
      <ActionButton kind="primary" run={() => act("requests/answer", { id, approve: true, remark })}>
        {t("同意", "Approve")}
      </ActionButton>
      <ActionButton
        kind="danger"
        warning={t(
          "拒绝之后不能改口，对方只能重新申请。",
          "A request is answered only once. They would have to ask again.",
        )}
        run={() => act("requests/answer", { id, approve: false })}
      >
        {t("拒绝", "Decline")}
      </ActionButton>
    </div>
  );
}
