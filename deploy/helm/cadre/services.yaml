# What each service does. Its NATS permissions, network policy, RBAC and Secrets follow from this.
#
#   writes    the kinds of aggregate that it may append to
#   reacts    it has a durable place in the log, and asks the projector for overdue work
#   answers   the internal gRPC services that it serves
#   calls     the internal methods that it calls
#   blobs     read or write
#   runs      it starts Jobs in the run namespace
#   members   it runs members, and so asks the Forge
#   outside   it reaches hosts other than Cadre's own
#   git       which of `credentials.read` and `credentials.push` it holds
#   secrets   the other `credentials` that it holds

gateway:
  writes: [workspace, token, chat, message, plan, issue, trail]
  calls:
    - ApprovalService.*
    - IntegratorService.*
    - NotaryService.*
    - NotifierService.*
    - ProjectorService.*
    - RouterService.*
  blobs: write
  outside: true

planner:
  writes: [workspace, plan, issue, ledger]
  reacts: true
  calls:
    - ProjectorService.FindIssues
    - ProjectorService.FindMessages
    - RouterService.FileErrand
  blobs: write
  runs: true
  members: true
  outside: true
  git: [read]
  secrets: [runs]

router:
  writes: [chat, plan, issue, repository]
  reacts: true
  answers: [RouterService]
  calls: [ProjectorService.CountOpenIssues]
  outside: true
  git: [read]

executor:
  writes: [workspace, chat, plan, issue, session, ledger]
  reacts: true
  calls: [ProjectorService.FindIssues, RouterService.FileErrand]
  blobs: write
  runs: true
  members: true
  outside: true
  git: [read]
  secrets: [runs]

forge:
  outside: true
  secrets: [forge]

reviewer:
  writes: [workspace, issue, ledger]
  reacts: true
  calls: [ProjectorService.FindIssues, RouterService.FileErrand]
  blobs: write
  runs: true
  members: true
  outside: true
  git: [read]
  secrets: [runs]

approval:
  writes: [issue]
  reacts: true
  answers: [ApprovalService]

integrator:
  writes: [workspace, issue, repository]
  reacts: true
  answers: [IntegratorService]
  blobs: write
  runs: true
  outside: true
  git: [read, push]
  secrets: [runs]

notifier:
  writes: [message]
  reacts: true
  answers: [NotifierService]
  outside: true
  secrets: [notify]

projector:
  writes: [trail]
  answers: [ProjectorService, NotaryService]
