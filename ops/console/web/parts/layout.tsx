import type { ComponentChildren, JSX } from "preact";
import type { Reading } from "../api.js";
import { t } from "../language.js";

export type Tone = "good" | "warn" | "bad" | "plain";

interface Parent {
  children?: ComponentChildren;
}

export function Card({
  title,
  aside,
  children,
}: Parent & { title?: ComponentChildren; aside?: ComponentChildren }): JSX.Element {
  return (
    <section class="card">
      {title && (
        <header>
          <h2>{title}</h2>
          <div class="row">{aside}</div>
        </header>
      )}
      {children}
    </section>
  );
}

export function Badge({ tone = "plain", children }: Parent & { tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone = "plain", children }: Parent & { tone?: Tone }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Empty({ children }: Parent): JSX.Element {
  return <p class="empty">{children}</p>;
}

export function Field({ label, hint, children }: Parent & { label: string; hint?: ComponentChildren }): JSX.Element {
  return (
    <div class="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

export function Tabs({
  tabs,
}: {
  tabs: { label: ComponentChildren; href: string; isCurrent: boolean }[];
}): JSX.Element {
  return (
    <nav class="tabs">
      {tabs.map(({ label, href, isCurrent }) => (
        <a key={href} href={href} aria-current={isCurrent ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/** Shows a read once it has come, and until then that it is awaited or why it failed. */
export function Loaded<Data>({
  from,
  children,
}: {
  from: Reading<Data>;
  children: (data: Data) => ComponentChildren;
}): ComponentChildren {
  if (from.data !== undefined) return children(from.data);
  return from.error ? (
    <Notice tone="bad">{from.error}</Notice>
  ) : (
    <p class="empty" aria-busy="true">
      {t("加载中…", "Loading…")}
    </p>
  );
}
