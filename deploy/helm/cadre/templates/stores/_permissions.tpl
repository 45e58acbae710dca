{{/* As YAML: the subjects of one service. It takes `root`, `name`, `service` and `services`. */}}
{{- define "cadre.permissions" -}}
{{- $name := .name -}}
{{- $service := .service -}}
publish:
  # Every service reads the log, and beats.
  - $JS.API.INFO
  - $JS.API.STREAM.INFO.*
  - $JS.API.STREAM.MSG.GET.CADRE_LOG
  - $JS.API.DIRECT.GET.CADRE_LOG
  - $JS.API.DIRECT.GET.KV_cadre-snapshots.>
  - $KV.cadre-presence.{{ $name }}.*
  {{- range $service.writes }}
  - cadre.log.*.{{ . }}.*
  - $KV.cadre-snapshots.*.*.{{ . }}.*
  {{- end }}
  {{- if (include "cadre.stores" .root | fromYaml).eventstore }}
  # Every service relays every commit to the copy.
  - cadre.log.>
  {{- end }}

  {{- range include "cadre.calls" $service | fromJsonArray }}
  - cadre.call.{{ . }}
  {{- end }}
  {{- range $caller, $other := .services }}
  {{- range include "cadre.calls" $other | fromJsonArray }}
  {{- if has (splitList "." . | first) ($service.answers | default list) }}
  - _INBOX.{{ $caller }}.>
  {{- end }}
  {{- end }}
  {{- end }}

  {{- if $service.reacts }}
  {{- include "cadre.consumerSubjects" (print "CADRE_LOG." $name) | nindent 2 }}
  {{- include "cadre.readerSubjects" (list "KV_cadre-parked" (printf "$KV.cadre-parked.%s.*" $name)) | nindent 2 }}
  - $JS.API.DIRECT.GET.KV_cadre-parked.$KV.cadre-parked.{{ $name }}.*
  - $KV.cadre-parked.{{ $name }}.*
  {{- end }}

  {{- if $service.blobs }}
  - $JS.API.STREAM.MSG.GET.OBJ_cadre-blobs
  {{- end }}
  {{- if eq (toString $service.blobs) "write" }}
  - $O.cadre-blobs.>
  # For the chunks of a blob that is erased, or that another writer stored first.
  - $JS.API.STREAM.PURGE.OBJ_cadre-blobs
  {{- end }}

  {{- if $service.runs }}
  - $JS.API.STREAM.MSG.GET.KV_cadre-presence
  - cadre.output.>
  - _INBOX.gateway.>
  {{- end }}
  {{- if eq $name "gateway" }}
  - cadre.relay.>
  {{- end }}

  {{- if $service.members }}
  - cadre.forge.present
  - cadre.forge.job.*
  - cadre.forge.worker.*
  - $JS.API.STREAM.MSG.GET.CADRE_FORGE
  - _INBOX.forge.>
  {{- end }}
  {{- if eq $name "forge" }}
  {{- include "cadre.consumerSubjects" "CADRE_FORGE.forge" | nindent 2 }}
  - cadre.forge.caller.*
  {{- range $caller, $other := .services }}
  {{- if $other.members }}
  - _INBOX.{{ $caller }}.>
  {{- end }}
  {{- end }}
  {{- end }}

subscribe:
  - _INBOX.{{ $name }}.>
  - cadre.stored.>
  {{- range $service.answers }}
  - cadre.call.{{ . }}.*
  {{- end }}
  {{- if eq $name "gateway" }}
  - cadre.output.>
  {{- end }}
  {{- if $service.runs }}
  - cadre.relay.>
  {{- end }}
  {{- if $service.members }}
  - cadre.forge.caller.*
  {{- end }}
  {{- if eq $name "forge" }}
  - cadre.forge.present
  - cadre.forge.worker.*
  {{- end }}
{{- end }}

{{- define "cadre.calls" -}}
{{- concat (.calls | default list) (ternary (list "ProjectorService.FindDue") list (not (not .reacts))) | toJson -}}
{{- end }}

{{/* To keep one durable consumer, given as STREAM.CONSUMER. Servers have two forms of acknowledgement. */}}
{{- define "cadre.consumerSubjects" -}}
- $JS.API.CONSUMER.CREATE.{{ . }}
- $JS.API.CONSUMER.DURABLE.CREATE.{{ . }}
- $JS.API.CONSUMER.INFO.{{ . }}
- $JS.API.CONSUMER.MSG.NEXT.{{ . }}
- $JS.ACK.{{ . }}.>
- $JS.ACK.*.*.{{ . }}.>
{{- end }}

{{/* To read from a bucket through a passing consumer. It takes a list: the stream and the subjects. */}}
{{- define "cadre.readerSubjects" -}}
{{- $stream := first . -}}
- $JS.API.STREAM.NAMES
- $JS.API.CONSUMER.CREATE.{{ $stream }}
- $JS.API.CONSUMER.CREATE.{{ $stream }}.*.{{ last . }}
- $JS.API.CONSUMER.INFO.{{ $stream }}.*
- $JS.API.CONSUMER.DELETE.{{ $stream }}.*
- $JS.FC.{{ $stream }}.>
- $JS.FC.*.*.{{ $stream }}.>
{{- end }}

{{/* The users of Cadre's account, in nats-server's syntax. Each password is a variable. */}}
{{- define "cadre.natsUsers" -}}
{{- $services := include "cadre.services" . | fromYaml -}}
users: [
  {
    user: migrate
    password: $MIGRATE_PASSWORD
    permissions: {
      publish: {
        allow: ["$JS.API.INFO", "$JS.API.STREAM.>", "$JS.API.DIRECT.GET.>", "$KV.cadre-snapshots.>", "$O.cadre-blobs.>", "cadre.log.>"]
        deny: ["$JS.API.STREAM.DELETE.*"]
      }
      subscribe: ["_INBOX.migrate.>"]
    }
  }
  {{- range $name, $service := $services }}
  {{- $subjects := include "cadre.permissions" (dict "root" $ "name" $name "service" $service "services" $services) | fromYaml }}
  {
    user: {{ $name }}
    password: ${{ upper $name }}_PASSWORD
    permissions: {
      {{- range $right := list "publish" "subscribe" }}
      {{ $right }}: [
        {{- range get $subjects $right | uniq }}
        {{ quote . }}
        {{- end }}
      ]
      {{- end }}
    }
  }
  {{- end }}
]
{{- end }}
