# Merges the shards of fuzz.yaml, and writes /campaign/merged/report.html.
apiVersion: batch/v1
kind: Job
metadata:
  name: quarrel-merge
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: quarrel
          image: quarrel
          command:
            - sh
            - -c
            - quarrel merge /campaign/shards/* -o /campaign/merged && quarrel report /campaign/merged
          volumeMounts:
            - {name: campaign, mountPath: /campaign}
      volumes:
        - name: campaign
          persistentVolumeClaim: {claimName: quarrel-campaign}
