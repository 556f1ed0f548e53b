import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

/** A loopback SMTP server that keeps the link of each email, by recipient. It refuses the addresses in `unknown`. */
export async function startSMTP() {
  const links = new Map();
  const unknown = new Set();
  const server = createServer((socket) => {
    let to = "";
    let email = null;
    socket.write("220 ready\r\n");
    createInterface({ input: socket, crlfDelay: Number.POSITIVE_INFINITY })
      .on("error", () => {})
      .on("line", (line) => {
        if (email !== null && line !== ".") {
          email += `${line}\n`;
        } else if (email !== null) {
          links.set(
            to,
            email
              .replaceAll("=\n", "")
              .replaceAll("=3D", "=")
              .match(/http\S+#code=\w+/)[0],
          );
          email = null;
          socket.write("250 kept\r\n");
        } else if (line === "DATA") {
          email = "";
          socket.write("354 go on\r\n");
        } else {
          to = line.match(/^RCPT TO:<(.*?)>/)?.[1] ?? to;
          if (line.startsWith("RCPT") && unknown.has(to)) socket.write("550 no such user\r\n");
          else socket.write(line === "QUIT" ? "221 bye\r\n" : "250 ok\r\n");
        }
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `smtp://127.0.0.1:${server.address().port}`, links, unknown, close: () => server.close() };
}
