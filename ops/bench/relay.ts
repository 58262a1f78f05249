// The limit for any bridge: a message in, a model call, a send. It stores nothing and checks nothing.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { WebSocketServer } from "ws";

const { model, connectors } = JSON.parse(readFileSync(join(String(process.env.PERSONA_HOME), "config.yaml"), "utf8"));

new WebSocketServer({ host: "127.0.0.1", port: connectors[0].listen }).on("connection", (socket) => {
  const act = (action: string, params: object = {}): void => socket.send(JSON.stringify({ action, params }));
  socket.on("message", async (frame) => {
    const { raw_message: content, user_id } = JSON.parse(String(frame));
    if (content === undefined) return;
    const { body } = await request(`${model.baseUrl}/chat/completions`, {
      method: "POST",
      body: JSON.stringify({ content }),
    });
    const [text] = JSON.parse(JSON.parse(await body.text()).choices[0].message.content).say;
    act("send_private_msg", { user_id, message: [{ type: "text", data: { text } }] });
  });
  act("get_login_info");
});
