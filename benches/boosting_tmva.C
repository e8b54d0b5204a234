// Trains TMVA's boosted trees on rows of floats with the target last, for `boosting.py tmva`.
void boosting_tmva(const char *path, int columns, int trees, int depth, const char *loss) {
  TMVA::Factory factory("bench", "Silent:!DrawProgressBar:!ModelPersistence:Transformations=None:"
                                 "AnalysisType=Regression");
  TMVA::DataLoader loader("bench");
  TTree table("table", "table");
  std::vector<float> row(columns + 1);
  for (int column = 0; column <= columns; column++) {
    TString name = Form("c%d", column);
    table.Branch(name, &row[column]);
    column < columns ? loader.AddVariable(name, 'F') : loader.AddTarget(name);
  }
  std::ifstream file(path, std::ios::binary);
  while (file.read(reinterpret_cast<char *>(row.data()), row.size() * sizeof(float))) table.Fill();
  loader.AddRegressionTree(&table);
  loader.PrepareTrainingAndTestTree("", "nTest_Regression=1:SplitMode=Block:NormMode=None");
  auto method = factory.BookMethod(
      &loader, TMVA::Types::kBDT, "trees",
      Form("NTrees=%d:MaxDepth=%d:BoostType=Grad:Shrinkage=0.1:nCuts=254:MinNodeSize=0.002%%:"
           "RegressionLossFunctionBDTG=%s", trees, depth, loss));
  factory.TrainAllMethods();
  // The training alone, without TMVA's loading and evaluation.
  printf("seconds %f\n", method->GetTrainTime());
}
