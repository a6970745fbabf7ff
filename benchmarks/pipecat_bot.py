"""Pipecat with its default turn detection, on our models. Runs in Pipecat's own environment.

Arguments: the model server's address, the Whisper folder, the Piper voice's .onnx file.
"""

import asyncio
import sys
from pathlib import Path

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams
from pipecat.workers.runner import WorkerRunner

PERSONA = "You are Poppy, a cheerful fox who runs a night bakery. Reply in one or two short spoken sentences."


async def main(server: str, whisper: str, voice: Path) -> None:
    devices = LocalAudioTransport(LocalAudioTransportParams(audio_in_enabled=True, audio_out_enabled=True))
    history = LLMContextAggregatorPair(
        LLMContext([{"role": "system", "content": PERSONA}]),
        user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer()),
    )
    stages = [
        devices.input(),
        WhisperSTTService(
            device="cpu", compute_type="int8", settings=WhisperSTTService.Settings(model=whisper)
        ),
        history.user(),
        OpenAILLMService(
            api_key="none",
            base_url=server,
            settings=OpenAILLMService.Settings(model="local", max_tokens=60, temperature=0.7),
        ),
        PiperTTSService(download_dir=voice.parent, settings=PiperTTSService.Settings(voice=voice.stem)),
        devices.output(),
        history.assistant(),
    ]
    runner = WorkerRunner()
    await runner.add_workers(PipelineWorker(Pipeline(stages)))
    await runner.run()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
