import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { act } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm } from "../../parts/acting.js";
import { Badge, Field } from "../../parts/layout.js";
import { Health, type Link, type LinksProps } from "./link.js";
import { clearSecrets, SecretInput, Step } from "./step.js";

function Copyable({ label, text }: { label: string; text: string }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  async function copy(): Promise<string> {
    input.current?.select();
    // A page that is reached over the network without HTTPS has no clipboard.
    if (!isSecureContext) return t("已选中，请手动复制", "Selected; now copy it");
    await navigator.clipboard.writeText(text);
    return t("已复制", "Copied");
  }
  return (
    <div class="row" key={text}>
      <input ref={input} class="setup-copy grow" readOnly aria-label={label} value={text} />
      <ActionButton run={copy}>{t("复制", "Copy")}</ActionButton>
    </div>
  );
}

export function NapCatStep({ links }: LinksProps): JSX.Element {
  // By connector id. They live only as long as this page is open.
  const [tokens, setTokens] = useState<Record<string, string>>({});
  async function renew(id = "qq"): Promise<void> {
    const { token } = await act("setup/new-onebot-token", { id });
    setTokens((old) => ({ ...old, [id]: token }));
  }
  return (
    <Step number={5} title={t("QQ 账号（NapCat）", "QQ account (NapCat)")}>
      <p class="muted">
        {t(
          "NapCat 是非官方客户端，腾讯可能因此封号。请用一个丢得起的账号。",
          "NapCat is an unofficial client, and Tencent may ban the account for it. Use one that you can afford to lose.",
        )}
      </p>
      {links.map((link) => (
        <NapCat key={link.id} link={link} token={tokens[link.id]} renew={() => renew(link.id)} />
      ))}
      {links.length === 0 && (
        <div class="row">
          <ActionButton run={() => renew()}>{t("添加 NapCat", "Add NapCat")}</ActionButton>
        </div>
      )}
    </Step>
  );
}

function NapCat({ link, token, renew }: { link: Link; token?: string; renew(): Promise<void> }): JSX.Element {
  const warning = t(
    "重启之后旧 token 即失效：已连接的客户端会断开，直到你把新 token 填进去。",
    "After the restart the old token stops working: a client that uses it is cut off until you paste in the new one.",
  );
  const hasClient = link.state === "online" || link.account !== null;
  return (
    <>
      <ol class="setup-how">
        <li>
          {link.url
            ? t(
                "在 NapCat 的“网络配置”里新建 WebSocket 客户端，URL 填：",
                "In NapCat's network settings, add a WebSocket client with this URL:",
              )
            : t(
                "在 NapCat 里开启 WebSocket 服务器，地址与 config.yaml 里的 url 一致。",
                "In NapCat, turn on the WebSocket server that config.yaml names as url.",
              )}
          {link.url && <Copyable label="URL" text={link.url} />}
        </li>
        <li>
          {token
            ? t(
                "填入这个 token。它只显示这一次，重启后生效。",
                "Paste in this token. It is shown only this once, and works after a restart.",
              )
            : t(
                "填入 token。已保存的不会显示，需要时生成一个新的。",
                "Paste in a token. The stored one is never shown, so make a new one.",
              )}
          {token ? (
            <Copyable label="Token" text={token} />
          ) : (
            <div class="row">
              <ActionButton run={renew} warning={hasClient ? warning : undefined}>
                {t("生成新 token", "Make a new token")}
              </ActionButton>
            </div>
          )}
        </li>
        <li>
          {link.url
            ? t(
                "打开“上报自身消息”，把重连间隔改为 3000，启用并保存。",
                "Turn on reportSelfMessage and set the reconnect interval to 3000, then enable and save it.",
              )
            : t("打开“上报自身消息”，启用并保存。", "Turn on reportSelfMessage, then enable and save it.")}
        </li>
      </ol>
      <Health link={link} />
    </>
  );
}

export function OfficialStep({ links }: LinksProps): JSX.Element {
  return (
    <Step number={6} title={t("QQ 官方机器人", "Official QQ bot")} aside={<Badge>{t("可选", "Optional")}</Badge>}>
      <p class="muted">
        {t(
          "官方途径，不需要 QQ 客户端，但发言受 QQ 限制。在 q.qq.com 创建机器人，并把本机的公网 IP 加入它的 IP 白名单。",
          "The sanctioned route: it needs no QQ client, but QQ limits when it may speak. Create a bot at q.qq.com, and add this machine's public IP address to its allow-list.",
        )}
      </p>
      {links.map((link) => (
        <div class="stack" key={link.id}>
          <OfficialForm link={link} />
          <Health link={link} />
        </div>
      ))}
      {links.length === 0 && (
        <details>
          <summary>{t("添加官方机器人", "Add an official bot")}</summary>
          <OfficialForm />
        </details>
      )}
    </Step>
  );
}

function OfficialForm({ link }: { link?: Link }): JSX.Element {
  async function save({ appId = "", secret }: Record<string, string>, form: HTMLFormElement): Promise<string> {
    await act("setup/save-qq-official", { id: link?.id, appId, secret });
    clearSecrets(form);
    return t("已保存。", "Saved.");
  }
  return (
    <ActionForm run={save} submit={link ? t("保存", "Save") : t("添加", "Add")}>
      <div class="setup-fields">
        <Field label="AppID">
          <input name="appId" required inputMode="numeric" defaultValue={link?.appId ?? ""} />
        </Field>
        <Field label="AppSecret">
          <SecretInput name="secret" isSet={link !== undefined} />
        </Field>
      </div>
    </ActionForm>
  );
}
