import { hash } from "node:crypto";

// The page is whole in itself, since every other file is behind the login. A link's code is in its fragment, which a
// browser sends to no server and no log.

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.6 system-ui, sans-serif }
body { margin: 0; min-height: 100dvh; display: grid; place-items: center; background: light-dark(#f6f5f1, #151816) }
form { width: min(22rem, 100vw - 5rem); padding: 1.5rem; display: grid; gap: .75rem; border-radius: 12px;
  background: light-dark(#fff, #1e2220); border: 1px solid light-dark(#e2e0d8, #323834) }
h1, p { margin: 0 } h1 { font-size: 1.25rem } small { opacity: .75 } p { color: light-dark(#b3261e, #ff9a90) }
input, button { font: inherit; min-height: 44px; box-sizing: border-box; padding: .5rem .75rem; border-radius: 8px; border: 1px solid #8886 }
button { background: #2f6f52; color: #fff; border: 0; cursor: pointer }`;

const SCRIPT = `
async function logIn(secret) {
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ secret }) };
  const problem = document.querySelector("p");
  problem.textContent = "";
  try {
    const response = await fetch("/login", init);
    if (response.ok) location.replace("/");
    else problem.textContent = (await response.json()).error;
  } catch {
    problem.textContent = "连不上桥接程序，请再试一次。 The bridge cannot be reached. Try again.";
    // A link's code has left the address by now.
    document.querySelector("input").value = secret;
  }
}
function useLink() {
  const code = location.hash.startsWith("#/") ? "" : location.hash.slice(1);
  history.replaceState(null, "", "/login");
  if (code) logIn(code);
}
document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  logIn(document.querySelector("input").value);
};
onhashchange = useLink;
useLink();`;

export const LOGIN_PAGE = `<!doctype html>
<html lang="zh-CN"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>persona-bridge</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<form><h1>persona-bridge</h1>
<small>打开启动时显示的链接，或运行 <code>npm run cli console</code> 取一个新的。也可以输入口令。<br>
Open the link shown at the start, or get a new one with that command. Or enter the token.</small>
<input type="password" aria-label="console.token" placeholder="console.token" autocomplete="current-password" required>
<button>登录 / Log in</button><p role="alert"></p></form><script>${SCRIPT}</script></html>`;

const allow = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

export const LOGIN_POLICY = `default-src 'none'; script-src ${allow(SCRIPT)}; style-src ${allow(STYLE)}; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;
