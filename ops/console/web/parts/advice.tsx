import type { JSX } from "preact";
import { useRead } from "../api.js";
import { t } from "../language.js";
import { linkTo, linkToSetting } from "../place.js";

const SETUP = { label: t("“”页", "the Set-up page"), href: linkTo("setup") };

/** The page that does a command's job. */
const COMMANDS: Record<string, typeof SETUP> = {
  status: { label: t("总览页", "the Overview"), href: linkTo("overview") },
  doctor: SETUP,
  "login bilibili": SETUP,
  "resume bilibili": SETUP,
};

/** A quoted command with its verb, a key in backticks, or a word that is dotted or in camel case. */
const MENTION = new RegExp(
  `((?:运行 |[Rr]un )?"(?:${Object.keys(COMMANDS).join("|")})"|\`\\w+(?::[^\`]*)?\`|(?<![\\w./\\\\-])[a-z]+[.A-Z]\\w+(?:\\.\\w+)*)`,
);

const keyIn = (mention: string): string => /[\w.]+/.exec(mention)?.[0] ?? "";

function Command({ mention }: { mention: string }): JSX.Element {
  const [verb, command = ""] = mention.split('"');
  const { label, href } = COMMANDS[command] ?? SETUP;
  return (
    <>
      {verb && t("打开", verb.startsWith("R") ? "Open " : "open ")}
      <a href={href}>{label}</a>
    </>
  );
}

function Setting({ mention, under }: { mention: string; under: string }): JSX.Element {
  // Only a connector's advice puts its own keys in backticks.
  const section = mention.startsWith("`") ? "connectors" : under;
  const setting = useRead("settings/meant", { word: keyIn(mention), under: section }, false).data?.setting;
  if (!setting) return <>{mention}</>;
  const written = mention.replace(/^`|:?`$/g, "");
  if (!setting.label) return <>{t(`${written}（在 config.yaml 里）`, `${written} (in config.yaml)`)}</>;
  const value = /: (.+)`/.exec(mention)?.[1];
  return (
    <>
      <a href={linkToSetting(setting.key)}>{t(`“${setting.label}”`, `"${setting.label}"`)}</a>
      {value && t(`（${value === "true" ? "开" : value}）`, ` (${value === "true" ? "on" : value})`)}
    </>
  );
}

/**
 * Words that were written for a log, with each config key and command as a link to its place in the console. `under` is
 * the section of the config that they are about.
 */
export function Advice({ text, under = "" }: { text: string | null; under?: string | undefined }): JSX.Element {
  const pieces = (text ?? "").split(MENTION).map((piece, at) => {
    if (at % 2 === 0) return piece;
    return piece.endsWith('"') ? (
      <Command key={at} mention={piece} />
    ) : (
      <Setting key={at} mention={piece} under={under} />
    );
  });
  return <>{pieces}</>;
}
