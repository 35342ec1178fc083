// Runs inside the jail, and joins its loopback to the scripted model's socket file. It ends when its input does.
import { connect, createServer } from "node:net";

const server = createServer((client) => {
  const model = connect(process.argv[2]);
  client.on("error", () => model.destroy()).pipe(model);
  model.on("error", () => client.destroy()).pipe(client);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
