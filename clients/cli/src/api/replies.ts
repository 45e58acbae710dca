import type { Issue, Plan } from '@cadre/contracts';

export async function issueOf(reply: Promise<{ issue?: Issue }>): Promise<Issue> {
  const { issue } = await reply;
  if (!issue) throw new Error('the server answered without the issue');
  return issue;
}

export async function planOf(reply: Promise<{ plan?: Plan }>): Promise<Plan> {
  const { plan } = await reply;
  if (!plan) throw new Error('the server answered without the plan');
  return plan;
}
