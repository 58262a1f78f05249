import type { JSX } from "preact";
import { PAUSED } from "../../../../../adapters/bilibili/problems.js";
import { act, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm } from "../../parts/acting.js";
import { Advice } from "../../parts/advice.js";
import { Badge, Notice } from "../../parts/layout.js";
import { Health, isAnyOf, type Link, type LinksProps } from "./link.js";
import { Step } from "./step.js";

export function BilibiliStep({ links }: LinksProps): JSX.Element {
  return (
    <Step number={7} title={t("哔哩哔哩", "Bilibili")} aside={<Badge>{t("可选", "Optional")}</Badge>}>
      <p class="muted">
        {t("用一个 B 站账号回复私信和评论。", "Answers private messages and comments as one Bilibili account.")}
      </p>
      {links.map((link) => (
        <div class="stack" key={link.id}>
          {link.acceptsRisk ? <Login link={link} /> : <Risk id={link.id} />}
          <Health link={link} />
        </div>
      ))}
      {links.length === 0 && (
        <details>
          <summary>{t("添加哔哩哔哩", "Add Bilibili")}</summary>
          <Risk />
        </details>
      )}
    </Step>
  );
}

function Risk({ id }: { id?: string }): JSX.Element {
  return (
    <ActionForm run={() => act("setup/add-bilibili", { id, acceptRisk: true })} submit={t("启用", "Turn it on")}>
      <Notice tone="warn">
        {t(
          "这可能让你失去账号。它使用网页版的私有接口，B 站不允许程序这样做，账号可能被禁言、冻结或封禁。请只用你自己的、丢得起的账号。",
          "This can cost you the account. It uses the website's private interface, which Bilibili does not license for programs, so the account may be muted, frozen or banned. Use only one of your own that you can afford to lose.",
        )}
      </Notice>
      <div class="setup-choices">
        <label>
          <input type="checkbox" required />
          {t("我明白并接受这个风险", "I understand, and accept that risk")}
        </label>
      </div>
    </ActionForm>
  );
}

function QrCode({ rows }: { rows: string[] }): JSX.Element {
  const cells = rows.flatMap((row, y) => [...row].map((cell, x) => (cell === "1" ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg
      class="setup-code"
      viewBox={`0 0 ${rows.length} ${rows.length}`}
      role="img"
      aria-label={t("登录二维码", "Login QR code")}
    >
      <path d={cells.join("")} />
    </svg>
  );
}

function Login({ link: { id, state, fault, alerts } }: { link: Link }): JSX.Element {
  const { data: scan } = useRead("setup/scan", { id });
  async function resume(): Promise<string> {
    await act("setup/resume-bilibili", { id });
    return t(
      "稍后恢复发送；如果 B 站仍然拒绝，会再次暂停。",
      "Sending resumes shortly. If Bilibili still refuses, it pauses again.",
    );
  }
  const isPaused = [fault, ...alerts].some((each) => each && isAnyOf([PAUSED.restricted, PAUSED.captcha], each));
  return (
    <>
      {scan?.kind === "code" && (
        <div class="setup-scan">
          <QrCode rows={scan.rows} />
          <p>{t("请在三分钟内用哔哩哔哩 App 扫码。", "Scan this with the Bilibili app within three minutes.")}</p>
        </div>
      )}
      {scan?.kind === "scanned" && <Notice>{t("已扫码，请在手机上确认。", "Scanned. Confirm on your phone.")}</Notice>}
      {scan?.kind === "done" && (
        <Notice tone="good">
          {t("已登录：", "Logged in as ")}
          <bdi>{scan.name}</bdi>
        </Notice>
      )}
      {scan?.kind === "failed" && (
        <Notice tone="bad">
          <Advice text={scan.why} />
        </Notice>
      )}
      <div class="row">
        <ActionButton kind={state === "online" ? undefined : "primary"} run={() => act("setup/begin-scan", { id })}>
          {scan?.kind === "code" ? t("换一个二维码", "Get a new code") : t("扫码登录", "Log in by QR code")}
        </ActionButton>
        {isPaused && (
          <ActionButton run={resume}>{t("已在 App 里处理，恢复发送", "Dealt with in the app; resume")}</ActionButton>
        )}
      </div>
    </>
  );
}
