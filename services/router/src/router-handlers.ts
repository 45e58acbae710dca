import { Answers, ReactsTo, type Prompt } from '@cadre/bus';
import { inspectSource } from '@cadre/config';
import {
  RouterService,
  type FileErrandRequest,
  type FileIssueRequest,
  type FileIssueResponse,
  type InspectSourcesRequest,
  type Plain,
  type RouteIssueRequest,
  type SourceFindings,
} from '@cadre/contracts';
import {
  grantedBy,
  hostOf,
  isPlanId,
  messageOf,
  Refusal,
  repositoryAggregate,
} from '@cadre/domain';
import { EventLog, factsOf } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { callOf } from '@cadre/platform';
import { issueView } from '@cadre/views';
import { Controller } from '@nestjs/common';
import PQueue from 'p-queue';
import { Filing } from './filing.js';
import { Routing } from './routing.js';

@Controller()
export class RouterHandlers {
  constructor(
    private readonly filing: Filing,
    private readonly routing: Routing,
    private readonly mirrors: Mirrors,
    private readonly log: EventLog,
  ) {}

  @ReactsTo('issue')
  onIssue(prompt: Prompt): Promise<void> {
    return this.routing.route(prompt, prompt);
  }

  @ReactsTo('plan')
  onPlan(prompt: Prompt): Promise<void> {
    return this.filing.carryOut(prompt, prompt);
  }

  @ReactsTo('repository')
  async onRepository(prompt: Prompt): Promise<void> {
    const repository = await this.log.asOf(repositoryAggregate, prompt);
    // The reconciler asks about every holder, in case the news that one has finished went astray.
    const leases = prompt.delivered
      ? grantedBy(factsOf(prompt.delivered.commit), repository)
      : repository.held;
    await Promise.all(leases.map((lease) => this.routing.handOver(lease, prompt)));
  }

  @Answers(RouterService.method.fileIssue)
  async fileIssue({
    workspace,
    draft,
    origin,
  }: FileIssueRequest): Promise<Plain<FileIssueResponse>> {
    if (!draft) throw new Refusal('invalid', 'an issue needs a title');
    const issue = await this.filing.file(workspace, draft, callOf(origin));
    return { id: issue.id, issue: issueView(issue) };
  }

  @Answers(RouterService.method.fileErrand)
  async fileErrand({ workspace, cause, errand }: FileErrandRequest): Promise<void> {
    const draft = errand?.filing?.draft;
    if (!errand?.filing || !draft) throw new Refusal('invalid', 'the request holds no issue');
    await this.filing.fileErrand(workspace, errand.id, { ...errand.filing, draft }, { cause });
  }

  @Answers(RouterService.method.routeIssue)
  routeIssue(request: RouteIssueRequest): Promise<void> {
    const { cause } = callOf(request.origin);
    return isPlanId(request.id)
      ? this.filing.carryOut(request, { cause })
      : this.routing.route(request, { cause });
  }

  @Answers(RouterService.method.inspectSources)
  async inspectSources({
    sources,
    hosts,
  }: InspectSourcesRequest): Promise<{ findings: Plain<SourceFindings>[] }> {
    const inspections = sources.map((source) => async () => {
      try {
        const mirror = await this.mirrors.open({ ...source, host: hostOf(source, hosts) });
        return await inspectSource(source, mirror);
      } catch (error) {
        throw new Refusal('invalid', `source ${source.name}: ${messageOf(error)}`);
      }
    });
    return { findings: await new PQueue({ concurrency: 8 }).addAll(inspections) };
  }
}
