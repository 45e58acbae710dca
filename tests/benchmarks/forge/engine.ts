import type { LocalModel } from '@cadre/agents';
import { DRAFTING, Peer, type PeerSetting } from './peer.js';
import { askPlainly } from './plain-prompt.js';
import type { EditTask } from './tasks.js';

/** Rewrites each file of under 100 lines with drafts and without, in turn, three times over. */
export async function compareDrafting(forge: LocalModel, plain: LocalModel, all: EditTask[]) {
  const tasks = all.filter(({ lines }) => lines < 100);
  for (const round of [1, 2, 3]) {
    const sum = { drafted: 0, plain: 0, same: 0 };
    for (const task of tasks) {
      const [ours, theirs] = [await askPlainly(forge, task), await askPlainly(plain, task)];
      sum.drafted += ours.seconds;
      sum.plain += theirs.seconds;
      sum.same += Number(ours.text === theirs.text);
    }
    const mean = (seconds: number) => (seconds / tasks.length).toFixed(3);
    console.log(
      `Round ${round}: drafted ${mean(sum.drafted)} s, plain ${mean(sum.plain)} s, ${sum.same} of ${tasks.length} replies the same`,
    );
  }
}

/** Times the rewriting of each file of 30 to 60 lines, once. Gives the peer's quickest flags. */
export async function compareEngines(forge: LocalModel, setting: PeerSetting, all: EditTask[]) {
  const short = all.filter(({ lines }) => lines >= 30 && lines <= 60);
  const tasks = short.filter((task, at) => task.path !== short[at - 1]?.path);
  const time = async (model: LocalModel) => {
    const replies = [];
    for (const task of tasks) replies.push(await askPlainly(model, task));
    return {
      seconds: replies.reduce((sum, { seconds }) => sum + seconds, 0) / tasks.length,
      texts: replies.map(({ text }) => text),
    };
  };

  const ours = await time(forge);
  console.log(
    `Engine: mean of ${tasks.length} files of ${tasks.map(({ lines }) => lines).join(', ')} lines`,
  );
  console.log(`  Forge: ${ours.seconds.toFixed(2)} s`);
  const peers = [];
  for (const flags of ['', ...DRAFTING]) {
    await using peer = await Peer.start(setting, flags);
    const { seconds, texts } = await time(peer);
    const same = texts.filter((text, at) => text === ours.texts[at]).length;
    console.log(
      `  llama-server ${flags || 'plain'}: ${seconds.toFixed(2)} s, ${(seconds / ours.seconds).toFixed(2)}x the Forge's time, ${same} replies the same`,
    );
    peers.push({ flags, seconds });
  }
  return peers.sort((a, b) => a.seconds - b.seconds)[0]!.flags;
}
