import { Reason, type Fact } from '@cadre/contracts';
import { asMember, isUser } from '../actors.js';
import { NO_REVIEW, type ReviewProgress } from '../issue/issue.js';

export function evolveReview(review: ReviewProgress, { case: type, value }: Fact): ReviewProgress {
  switch (type) {
    case 'changeCaptured':
      return NO_REVIEW;
    case 'reviewRequested':
      return {
        ...review,
        chain: [...review.chain, ...value.members],
        person: review.person || value.person,
      };
    case 'reviewGiven': {
      if (!value.review) return review;
      const { reviewer } = value.review;
      return {
        chain: review.chain.filter((member) => asMember(member) !== reviewer),
        person: review.person && !isUser(reviewer),
        reminded: false,
        given: [...review.given, value.review],
      };
    }
    case 'reviewerReminded':
      return { ...review, reminded: true };
    case 'approverAbstained':
    case 'decisionMade':
      return { ...review, reminded: false };
    case 'issueMoved':
      return value.waiting?.reason === Reason.HUMAN_REVIEW ? { ...review, person: true } : review;
    default:
      return review;
  }
}
