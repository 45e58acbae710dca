import { Reason, Status, Verdict, type Fact } from '@cadre/contracts';
import type { Gate, Issue } from '../issue/issue.js';

export function evolveGate({ gate, change, updatedAt }: Issue, { case: type, value }: Fact): Gate {
  switch (type) {
    case 'changeCaptured': {
      const standing = gate.rejections.filter(
        ({ fingerprint }) => fingerprint === value.change?.fingerprint,
      );
      return {
        ...gate,
        required: undefined,
        remindAt: undefined,
        abstained: [],
        decisions: standing.map(({ decision }) => decision),
      };
    }
    case 'issueMoved': {
      const backBeforeGate =
        value.status === Status.TODO || value.waiting?.reason === Reason.HUMAN_REVIEW;
      return backBeforeGate && gate.required ? { ...gate, required: undefined } : gate;
    }
    case 'gateOpened':
      return {
        ...gate,
        required: value.approvers,
        remindAt: value.remindAfterMs > 0 ? updatedAt + value.remindAfterMs : undefined,
      };
    case 'decisionMade': {
      const { decision } = value;
      if (!decision || !change) return gate;
      const { fingerprint } = change;
      // An admin who decides in a member's place also replaces what that member said.
      const replaced = [decision.by, ...decision.inPlaceOf];
      const rejections = gate.rejections.filter(
        (old) => old.fingerprint !== fingerprint || !replaced.includes(old.decision.by),
      );
      return {
        ...gate,
        decisions: [...gate.decisions.filter(({ by }) => !replaced.includes(by)), decision],
        rejections:
          decision.verdict === Verdict.REJECT
            ? [...rejections, { fingerprint, decision }]
            : rejections,
      };
    }
    case 'approverAbstained':
      return { ...gate, abstained: [...gate.abstained, value.member] };
    case 'approverRemoved':
      return { ...gate, removed: [...gate.removed, value.approver] };
    case 'approversReminded':
      return { ...gate, remindAt: undefined };
    default:
      return gate;
  }
}
